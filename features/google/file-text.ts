import { Refusal } from "../../core/refusal.ts";
import { readDocument } from "../documents/read.ts";
import { excerpt } from "./account.ts";

const MAX_FILE_MB = 10;

export function requireReadableSize(bytes: number): void {
  if (bytes > MAX_FILE_MB * 2 ** 20) {
    throw new Refusal("too_large", `That file is over ${MAX_FILE_MB} MB, too large to read.`);
  }
}

export async function fileText(
  bytes: Uint8Array,
  name: string,
  mime: string | undefined,
  offset: number | undefined,
): Promise<string> {
  const reading = await readDocument(bytes, name, mime);
  if ("problem" in reading) throw new Refusal("invalid", reading.problem);
  return excerpt(`${name}\n\n${reading.text}`, offset);
}
