import { type FileEntry, Uint8ArrayWriter } from "@zip.js/zip.js/lib/zip-core-custom.js";
import { Inflate } from "fflate";
import { crc32 } from "node:zlib";
import { DAMAGED, Unreadable } from "./unreadable.ts";

/** Deflate packs about 1,000 to 1 at best, so one step never holds more than 4 MB. */
const STEP = 4096;

/** Gives a zip's file piece by piece, and never more of it than its entry declares. */
export async function unpack(entry: FileEntry, take: (piece: Uint8Array) => void): Promise<void> {
  const packed = await entry.getData(new Uint8ArrayWriter(), { passThrough: true });
  let size = 0;
  let checksum = 0;
  const check = (piece: Uint8Array): void => {
    size += piece.length;
    if (size > entry.uncompressedSize) throw new Unreadable(DAMAGED);
    checksum = crc32(piece, checksum);
    take(piece);
  };
  if (entry.compressionMethod === 0) check(packed);
  else inflate(packed, check);
  if (checksum !== entry.signature) throw new Unreadable(DAMAGED);
}

/** Unpacks piece by piece, so that `take` can stop a bomb by throwing. */
function inflate(packed: Uint8Array, take: (piece: Uint8Array) => void): void {
  const inflater = new Inflate(take);
  for (let at = 0; at < packed.length; at += STEP) {
    inflater.push(packed.subarray(at, at + STEP), at + STEP >= packed.length);
  }
}
