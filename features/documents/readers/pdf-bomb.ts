import { Buffer } from "node:buffer";
import { inflate } from "./inflate.ts";
import { meter, Unreadable } from "./unreadable.ts";

const ZLIB_HEADER_BYTES = 2;
const DICTIONARY_BYTES = 2048;

/** PDF.js unpacks without a limit, so the streams that it may open are measured first. */
export function refuseBomb(bytes: Uint8Array): void {
  const file = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
  const countUnpacked = meter("unpackedBytes");
  let from = 0;
  for (;;) {
    const start = file.indexOf("stream", from, "latin1");
    const end = start < 0 ? -1 : file.indexOf("endstream", start, "latin1");
    if (end < 0) return;
    const before = file.toString("latin1", Math.max(from, start - DICTIONARY_BYTES), start);
    const dictionary = before.slice(before.lastIndexOf(" obj") + 1);
    if (!/>>\s*$/.test(dictionary)) {
      from = start + 1;
      continue;
    }
    from = end + "endstream".length;
    if (!dictionary.includes("/Fl") || /\/Subtype\s*\/Image/.test(dictionary)) continue;
    const data = file.indexOf("\n", start, "latin1") + 1 + ZLIB_HEADER_BYTES;
    try {
      inflate(bytes.subarray(data, end), (piece) => countUnpacked(piece.length));
    } catch (error) {
      // A stream that does not unpack is encrypted or damaged, which PDF.js will find for itself.
      if (error instanceof Unreadable) throw error;
    }
  }
}
