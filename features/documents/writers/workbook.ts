import writeXlsxFile, { type Cell, type CellObject } from "write-excel-file/universal";
import { Refusal } from "../../../core/refusal.ts";
import { counted } from "../limits.ts";
import type { Rows } from "../make.ts";
import { isRightToLeft } from "../type/span.ts";
import { COLOURS } from "./blocks.ts";

const EXCEL_LIMITS = { cell: 32_767, columns: 16_384, sheetName: 31 };
const WIDEST_COLUMN = 60;

export async function writeWorkbook(rows: Rows, title: string = ""): Promise<Uint8Array> {
  const widths: number[] = [];
  for (const row of rows) {
    for (const [column, value] of row.entries()) {
      const text = String(value ?? "");
      if (text.length > EXCEL_LIMITS.cell || column >= EXCEL_LIMITS.columns) {
        throw new Refusal(
          "invalid",
          `Excel allows ${counted(EXCEL_LIMITS.cell)} characters in a cell, and ${counted(EXCEL_LIMITS.columns)} columns.`,
        );
      }
      const width = text.replace(/[\u2e80-\ud7ff]/g, "..").length * 1.1 + 3;
      widths[column] = Math.min(Math.max(widths[column] ?? 9, width), WIDEST_COLUMN);
    }
  }
  const name = title.replace(/[\\/?*:[\]'\p{Cc}]/gu, " ").slice(0, EXCEL_LIMITS.sheetName);
  const file = await writeXlsxFile(
    rows.map((row, index) => row.map((value) => cellOf(value, index === 0))),
    {
      sheet: name.toWellFormed().trim() || "Sheet1",
      columns: widths.map((width) => ({ width })),
      stickyRowsCount: 1,
      rightToLeft: isRightToLeft(rows[0]?.join("") ?? ""),
    },
  ).toBlob();
  return file.bytes();
}

function cellOf(value: Rows[number][number], isHeader: boolean): Cell {
  if (value === null) return null;
  const style: CellObject = {
    alignVertical: "top",
    ...(isHeader && { fontWeight: "bold", backgroundColor: COLOURS.shade }),
  };
  if (typeof value === "number") {
    // Excel would show a number of twelve digits with an exponent.
    const isLong = Number.isSafeInteger(value) && Math.abs(value) >= 1e11;
    return { ...style, type: Number, value, ...(isLong && { format: "0" }) };
  }
  return {
    ...style,
    type: String,
    // The format reads `_x0041_` as "A", unless its first character is itself written that way.
    value: value.replace(/_(?=x[\da-f]{4}_)/gi, "_x005F_"),
    // Without the text format, editing such a cell would turn it into a formula.
    ...(/^[=+\-@]/.test(value) && { format: "@" }),
    wrap: value.length > WIDEST_COLUMN || value.includes("\n"),
  };
}
