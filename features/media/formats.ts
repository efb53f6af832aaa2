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
  let [at, samples] = [0, 0];
  while (at < bytes.length) {
    const table = at + PAGE_HEADER_BYTES;
    if (table > bytes.length || textAt(bytes, at, 4) !== "OggS") return undefined;
    samples = Math.max(samples, Number(view.getBigInt64(at + 6, true)));
    const body = table + view.getUint8(table - 1);
    at = bytes.subarray(table, body).reduce((end, length) => end + length, body);
  }
  const seconds = (samples - view.getUint16(head + 10, true)) / OPUS_RATE;
  if (at > bytes.length || seconds <= 0) return undefined;
  return { channels: view.getUint8(head + 9), seconds };
}

/** Exact for a voice note. Other audio is taken to be 64 kbit/s, and no Opus exceeds 512. */
export function secondsOf(bytes: Uint8Array): number {
  const stated = readOpus(bytes)?.seconds;
  return stated ? Math.max(stated, bytes.length / 64_000) : bytes.length / 8000;
}

function formatIn(formats: Record<string, RegExp>, bytes: Uint8Array): string | undefined {
  const head = textAt(bytes, 0, 12);
  return Object.entries(formats).find(([, mark]) => mark.test(head))?.[0];
}

function textAt(bytes: Uint8Array, at: number, length: number): string {
  return String.fromCharCode(...bytes.subarray(at, at + length));
}
