import { format, isDateFormat } from "numfmt";
import type { Archive } from "./archive.ts";
import { meter } from "./unreadable.ts";

/** The formats that a workbook cites by number. Dates follow the reader's country, so are ISO. */
const BUILT_IN: Record<number, string> = {
  1: "0",
  2: "0.00",
  3: "#,##0",
  4: "#,##0.00",
  9: "0%",
  10: "0.00%",
  11: "0.00E+00",
  12: "# ?/?",
  13: "# ??/??",
  15: "d-mmm-yy",
  16: "d-mmm",
  17: "mmm-yy",
  18: "h:mm AM/PM",
  19: "h:mm:ss AM/PM",
  20: "h:mm",
  21: "h:mm:ss",
  22: "yyyy-mm-dd h:mm",
  32: "h:mm",
  33: "h:mm:ss",
  37: "#,##0;(#,##0)",
  38: "#,##0;(#,##0)",
  39: "#,##0.00;(#,##0.00)",
  40: "#,##0.00;(#,##0.00)",
  45: "mm:ss",
  46: "[h]:mm:ss",
  47: "mm:ss.0",
  48: "##0.0E+0",
  ...Object.fromEntries(
    [14, 27, 28, 29, 30, 31, 36, 50, 51, 54, 57, 58].map((id) => [id, "yyyy-mm-dd"]),
  ),
};
const DAYS_FROM_1900_TO_1904 = 1462;
/** Excel's own limit. */
const LONGEST_PATTERN = 255;

/** The number format of each cell style, by the style's index. */
export async function readFormats(archive: Archive, path: string): Promise<(string | undefined)[]> {
  const custom = new Map<number, string>();
  const patterns: (string | undefined)[] = [];
  const countStyles = meter("cells");
  await archive.visit(path, {
    open(_, { numFmtId, formatCode = "" }, parent) {
      const id = Number(numFmtId);
      if (parent === "numFmts" && formatCode.length <= LONGEST_PATTERN) custom.set(id, formatCode);
      else if (parent === "cellXfs") patterns.push(custom.get(id) ?? BUILT_IN[id]);
      else return;
      countStyles(1);
    },
  });
  return patterns;
}

export function showNumber(value: number, pattern: string | undefined, is1904: boolean): string {
  // Excel keeps 15 digits, and would shorten a long number only for want of column width.
  const plain = String(Number(value.toPrecision(15)));
  if (!pattern || /^(general|@)$/i.test(pattern)) return plain;
  const isDate = is1904 && isDateFormat(pattern) && !/\[[hms]+\]/i.test(pattern);
  const serial = isDate ? value + DAYS_FROM_1900_TO_1904 : value;
  return format(pattern, serial, { throws: false, invalid: plain, overflow: plain }).trim();
}
