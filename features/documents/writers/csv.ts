import Papa from "papaparse";
import type { Rows } from "../make.ts";

/** What a spreadsheet would calculate. A negative number is only itself. */
const FORMULA = /^(?!-\d[\d.,]*$)\s*[=+\-@＝＋－＠]/;

export function writeCsv(rows: Rows): Uint8Array {
  // Excel reads a file without the byte order mark in the system's legacy encoding.
  const text = Papa.unparse(rows, {
    escapeFormulae: FORMULA,
    quotes: (cell) => /[;\t]/.test(String(cell)),
  });
  return new TextEncoder().encode(`\ufeff${text}\r\n`);
}
