import Papa from "papaparse";
import { isBareEntry } from "./line.ts";

const SEPARATORS = ["\t", ";", ",", "|"];
/** Enough to get past a title and some empty rows. */
const SAMPLE_ROWS = 60;

/** It looks past apostrophes, so that reading takes off exactly the one that writing adds. */
export const MAY_BE_FORMULA = /^[\s']*[=+\-@＝＋－＠]/;

export interface Row {
  number: number;
  /** Without the white space around them. */
  cells: string[];
  /** A quote that is never closed takes the following lines into its cell. */
  hasStrayQuote: boolean;
}

/** The rows that are not empty. Lines must end in `\n`. */
export function rowsOf(text: string, { hasQuotes = true } = {}): Row[] {
  return parse(text, { delimiter: separatorOf(text), fastMode: hasQuotes ? undefined : true });
}

/** The one that sets most numbers apart. Counting cells would be misled by "Lee, Ann" and titles. */
function separatorOf(text: string): string | undefined {
  const scores = SEPARATORS.map((delimiter) => {
    const rows = parse(text, { delimiter, preview: SAMPLE_ROWS });
    const split = rows.filter(({ cells }) => cells.length > 1);
    return split.filter(({ cells }) => cells.some(isBareEntry)).length * SAMPLE_ROWS + split.length;
  });
  const best = Math.max(...scores);
  return best > 0 ? SEPARATORS[scores.indexOf(best)] : ",";
}

function parse(text: string, config: Papa.ParseConfig): Row[] {
  const { data, errors } = Papa.parse<string[]>(text, { ...config, newline: "\n" });
  const broken = new Set(errors.map(({ row }) => row));
  let next = 1;
  return data.flatMap((cells, index) => {
    const number = next;
    next += cells.join("").split("\n").length;
    const row = { number, cells: cells.map(unwrap), hasStrayQuote: broken.has(index) };
    return row.cells.some(Boolean) ? row : [];
  });
}

/** `="+1…"` and `'+1…` are how a cell is kept from being taken for a formula. */
function unwrap(cell: string): string {
  const text = cell.trim().replace(/^="([^"]*)"$/, "$1");
  return (text.startsWith("'") && MAY_BE_FORMULA.test(text) ? text.slice(1) : text).trim();
}
