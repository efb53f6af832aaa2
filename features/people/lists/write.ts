import Papa from "papaparse";
import type { Standing } from "../../../core/policy/actor.ts";
import { MAY_BE_FORMULA } from "./rows.ts";
import { ROLE_HEADING } from "./table.ts";

/** Without it, Excel takes the file for the computer's legacy encoding. */
const BYTE_ORDER_MARK = "\uFEFF";

export interface Exported {
  name: string;
  role: Standing;
  /** One for each channel, or empty. */
  entries: string[];
}

export function writeList(channelTitles: string[], people: Exported[]): string {
  const fields = ["Name", ROLE_HEADING, ...channelTitles];
  const data = people.map(({ name, role, entries }) => [name, role, ...entries]);
  const csv = Papa.unparse([fields, ...data], { quotes: true, escapeFormulae: MAY_BE_FORMULA });
  return `${BYTE_ORDER_MARK}${csv}\r\n`;
}
