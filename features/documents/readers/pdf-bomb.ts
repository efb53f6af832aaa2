import { Buffer } from "node:buffer";
import { inflate } from "./inflate.ts";
import { meter, tooLarge, Unreadable } from "./unreadable.ts";

const ZLIB_HEADER_BYTES = 2;
const DICTIONARY_BYTES = 2048;
const PACKING = /\/(?:Flate|LZW|RunLength)Decode/g;

/** PDF.js unpacks without a limit, so the streams that it may open are measured first. */
export function refuseBomb(bytes: Uint8Array): void {
  const countUnpacked = meter("unpackedBytes");
  for (const { dictionary, data } of streamsOf(bytes)) {
    if (/\/Subtype\s*\/Image|\/Type\s*\/EmbeddedFile/.test(dictionary)) continue;
    // Only a bomb is packed twice.
    if (Number(dictionary.match(PACKING)?.length) > 1) throw tooLarge("unpackedBytes");
    if (!dictionary.includes("/FlateDecode")) continue;
    const countStream = meter("pdfStreamBytes");
    try {
      inflate(data.subarray(ZLIB_HEADER_BYTES), ({ length }) => {
        countStream(length);
        countUnpacked(length);
      });
    } catch (error) {
      // A stream that does not unpack is encoded, encrypted or damaged, and is left to PDF.js.
      if (error instanceof Unreadable) throw error;
    }
  }
}

function* streamsOf(bytes: Uint8Array): Generator<{ dictionary: string; data: Uint8Array }> {
  const file = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
  const find = (word: string, from: number): number => file.indexOf(word, from, "latin1");
  for (let from = 0, start = find("stream", 0); start >= 0; start = find("stream", from)) {
    const before = file.toString("latin1", Math.max(from, start - DICTIONARY_BYTES), start);
    from = start + "stream".length;
    if (!before.trimEnd().endsWith(">>")) continue;
    const end = find("endstream", from);
    if (end < 0) return;
    const lineEnd = file.toString("latin1", from, from + 2) === "\r\n" ? 2 : 1;
    yield {
      dictionary: before.slice(before.lastIndexOf(" obj") + 1),
      data: bytes.subarray(from + lineEnd, end),
    };
    from = end + "endstream".length;
  }
}
