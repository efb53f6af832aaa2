const MARKS = { "\xef\xbb\xbf": "utf-8", "\xff\xfe": "utf-16le", "\xfe\xff": "utf-16be" };
const IN_HEADER = /charset\s*=\s*["']?([\w:.-]+)/i;
const IN_MARKUP = /<(?:meta|\?xml)[^>]{0,200}?(?:charset|encoding)\s?=\s?["']?([\w:.-]+)/i;

/** Goes by the byte order mark, the header and then the markup, as a browser does. */
export function decode(bytes: Uint8Array, contentType: string): string {
  const start = String.fromCharCode(...bytes.subarray(0, 4096));
  const labels = [
    Object.entries(MARKS).find(([mark]) => start.startsWith(mark))?.[1],
    IN_HEADER.exec(contentType)?.[1],
    // Markup that could be read byte by byte is not UTF-16, whatever it says.
    IN_MARKUP.exec(start)?.[1]?.replace(/^utf-16.*/i, "utf-8"),
  ];
  const decoder = labels.map(decoderFor).find(Boolean);
  if (decoder) return decoder.decode(bytes);
  const text = new TextDecoder().decode(bytes);
  return text.includes("\ufffd") ? new TextDecoder("windows-1252").decode(bytes) : text;
}

function decoderFor(label: string | undefined): TextDecoder | undefined {
  try {
    return label ? new TextDecoder(label) : undefined;
  } catch (error) {
    if (error instanceof RangeError) return undefined;
    throw error;
  }
}
