const MAX_NAME_LENGTH = 100;

/** A name with no path, line break or mark that turns text around. A long one keeps its end. */
export function fileName(given: string): string {
  const plain = given.slice(-1000).replace(/[\p{Cc}\p{Zl}\p{Zp}\p{Bidi_C}/\\"[\]]+/gu, " ");
  return Array.from(plain.trim()).slice(-MAX_NAME_LENGTH).join("").toWellFormed() || "file";
}

const IMAGES = {
  "image/jpeg": /^\xff\xd8\xff/,
  "image/png": /^\x89PNG\r\n/,
  "image/gif": /^GIF8[79]a/,
  "image/webp": /^RIFF.{4}WEBP/s,
};

const AUDIO = {
  ogg: /^OggS/,
  mp3: /^(?:ID3|\xff[\xe2\xe3\xf2\xf3\xfa\xfb])/,
  m4a: /^.{4}ftyp/s,
  wav: /^RIFF.{4}WAVE/s,
  flac: /^fLaC/,
  webm: /^.\x45\xdf\xa3/s,
};

/** The type of a picture that models take, judged by its bytes. */
export function imageType(bytes: Uint8Array): string | undefined {
  return formatIn(IMAGES, bytes);
}

export function audioExtension(bytes: Uint8Array): string | undefined {
  return formatIn(AUDIO, bytes);
}

const PAGE_HEADER_BYTES = 27;
const OPUS_RATE = 48_000;

/** Undefined unless the bytes are whole Ogg pages of Opus with some sound (RFC 3533 and 7845). */
export function readOpus(bytes: Uint8Array): { channels: number; seconds: number } | undefined {
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  const head = PAGE_HEADER_BYTES + 1;
  if (bytes.length < head + 19 || textAt(bytes, head, 8) !== "OpusHead") return undefined;
  let [at, samples, packets, heardMs, isWhole] = [0, 0, 0, 0, true];
  while (at < bytes.length) {
    const table = at + PAGE_HEADER_BYTES;
    if (table > bytes.length || textAt(bytes, at, 4) !== "OggS") return undefined;
    samples = Math.max(samples, Number(view.getBigInt64(at + 6, true)));
    const body = table + view.getUint8(table - 1);
    at = body;
    for (const length of bytes.subarray(table, body)) {
      // The first two packets are headers, and a segment of 255 bytes goes on in the next.
      if (isWhole && length > 0 && ++packets > 2) heardMs += packetMs(bytes[at], bytes[at + 1]);
      isWhole = length < 255;
      at += length;
    }
  }
  // The stated length is only the sender's claim.
  const seconds =
    (Math.max(samples, (heardMs * OPUS_RATE) / 1000) - view.getUint16(head + 10, true)) / OPUS_RATE;
  if (at > bytes.length || seconds <= 0) return undefined;
  return { channels: view.getUint8(head + 9), seconds };
}

/** Exact for a voice note. Broken Opus is taken to be 6 kbit/s, its least, and other audio 64. */
export function secondsOf(bytes: Uint8Array): number {
  const isOpus = textAt(bytes, 0, 300).includes("OpusHead");
  return readOpus(bytes)?.seconds ?? bytes.length / (isOpus ? 750 : 8000);
}

/** From a packet's first two bytes (RFC 6716, 3.1). */
function packetMs(toc = 0, count = 0): number {
  const config = toc >> 3;
  const sizes = config < 12 ? [10, 20, 40, 60] : config < 16 ? [10, 20] : [2.5, 5, 10, 20];
  const frames = [1, 2, 2, count & 0x3f][toc & 3] ?? 0;
  return frames * (sizes[config % sizes.length] ?? 0);
}

function formatIn(formats: Record<string, RegExp>, bytes: Uint8Array): string | undefined {
  const head = textAt(bytes, 0, 12);
  return Object.entries(formats).find(([, mark]) => mark.test(head))?.[0];
}

function textAt(bytes: Uint8Array, at: number, length: number): string {
  return String.fromCharCode(...bytes.subarray(at, at + length));
}
