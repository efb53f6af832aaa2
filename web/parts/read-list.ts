const MAX_BYTES = 20_000_000;

/** A contact's photo is most of a vCard, and of no use here. */
const PHOTO = /^(?:PHOTO|LOGO|SOUND)[;:].*(?:\r?\n[ \t].*)*/gim;

/** The text of an uploaded list, in whichever encoding a spreadsheet or phone saved it. */
export async function readList(file: Blob): Promise<string> {
  if (file.size > MAX_BYTES) throw new Error("That file is larger than 20 MB. Split it up.");
  const bytes = new Uint8Array(await file.arrayBuffer());
  const text = decode(bytes);
  if (text.includes("\0")) throw new Error("That file is not text. Save it as CSV or vCard first.");
  return /^BEGIN:VCARD/im.test(text) ? text.replace(PHOTO, "") : text;
}

function decode(bytes: Uint8Array): string {
  const [first, second] = bytes;
  if (first === 0xff && second === 0xfe) return new TextDecoder("utf-16le").decode(bytes);
  if (first === 0xfe && second === 0xff) return new TextDecoder("utf-16be").decode(bytes);
  try {
    return new TextDecoder("utf-8", { fatal: true, ignoreBOM: false }).decode(bytes);
  } catch {
    // Excel's plain "CSV" on Windows.
    return new TextDecoder("windows-1252").decode(bytes);
  }
}
