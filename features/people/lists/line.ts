import type { Standing } from "../../../core/policy/actor.ts";

/** What one row, line or card of a list says. */
export interface Line {
  /** Counted from one, as an editor or a spreadsheet does. */
  number: number;
  name: string;
  /** Numbers and ids as written, each for the channel to read. */
  entries: string[];
  /** Only Errand's own export has this. */
  role?: Standing;
  /** Why it cannot be used. */
  problem?: string;
}

/** Splits text into the entries of one channel. */
export type Split = (text: string) => string[];

const DATE =
  /(?<![\d+./-])(?:(?:19|20)\d\d[-./][01]?\d[-./][0-3]?\d|[0-3]?\d[-./][0-3]?\d[-./](?:19|20)\d\d)(?:[ T]\d\d?:[\d:.]+)?(?![\d./-])/g;

/** Those of a date do not count. */
export function countDigits(text: string): number {
  return text.replace(DATE, "").match(/\p{Nd}/gu)?.length ?? 0;
}

/** A number or id with nothing else beside it, as opposed to a name, a date or a row's number. */
export function isBareEntry(cell: string): boolean {
  return countDigits(cell) >= 7 && /^[^\p{L}:]+(?:@[a-z.]+)?$/u.test(cell);
}
