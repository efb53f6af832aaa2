/** A file's text, or undefined if it is not text. */
export function decodeText(bytes: Uint8Array): string | undefined {
  const mark = bytes.subarray(0, 2).join();
  const encoding = mark === "255,254" ? "utf-16le" : mark === "254,255" ? "utf-16be" : "utf-8";
  try {
    const text = new TextDecoder(encoding, { fatal: true, ignoreBOM: false }).decode(bytes);
    return text.includes("\0") || text.startsWith("%PDF-") ? undefined : text;
  } catch (error) {
    if (error instanceof TypeError) return undefined;
    throw error;
  }
}

/** Whether a path is what an operating system or a tool left beside the real files. */
export function isLitter(path: string): boolean {
  return /(^|\/)(__MACOSX|\.git|node_modules|__pycache__|\.DS_Store|Thumbs\.db|\._[^/]*)(\/|$)/.test(
    path,
  );
}
