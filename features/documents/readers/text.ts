import { analyse } from "chardet";
import { isUtf8 } from "node:buffer";
import { READ_LIMITS } from "../limits.ts";
import { readCsv } from "./csv.ts";
import { tooLarge, UNKNOWN, Unreadable } from "./unreadable.ts";

const NOT_TEXT = `The file holds binary data. ${UNKNOWN}`;
const SAMPLE_BYTES = 64 * 1024;
// oxlint-disable-next-line no-control-regex -- no text holds these
const BINARY = /[\0-\x06\x0e-\x19]/;

export function readText(bytes: Uint8Array, isTable: boolean): string {
  const encoding = isUtf8(bytes) ? "UTF-8" : analyse(bytes.subarray(0, SAMPLE_BYTES))[0]?.name;
  if (!encoding || /^UTF-32|^ISO-2022/.test(encoding)) throw new Unreadable(NOT_TEXT);
  const decoded = new TextDecoder(encoding).decode(bytes);
  if (BINARY.test(decoded)) throw new Unreadable(NOT_TEXT);
  if (decoded.length > READ_LIMITS.characters) throw tooLarge("characters");
  const lines = decoded.replace(/\r\n?/g, "\n");
  const text = isTable ? readCsv(lines) : lines;
  return encoding.startsWith("UTF")
    ? text
    : `[Not Unicode: read as ${encoding}, so letters outside A-Z may be wrong.]\n${text}`;
}
