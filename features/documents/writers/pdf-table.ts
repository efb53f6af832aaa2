import type { Fonts } from "../type/fonts.ts";
import { type Line, Paragraph } from "../type/paragraph.ts";
import { COLOURS, type Grid } from "./blocks.ts";
import { columnWidths, sum } from "./columns.ts";
import { type Align, LEADING, MARGIN, type Pages } from "./pdf-pages.ts";

interface Cell {
  lines: Line[];
  align: Align;
}

const PAD_Y = 4;
const MANY_COLUMNS = 10;

/** The header is repeated on each page, and a row is split only if it fills half of one. */
export async function drawTable(pages: Pages, grid: Grid, fonts: Fonts): Promise<void> {
  const size = grid.align.length > MANY_COLUMNS ? 7.5 : 9.5;
  const pad = size * 0.65;
  const step = size * LEADING;
  const paragraphs: Paragraph[][] = [];
  for (const row of grid.rows) {
    const cells: Paragraph[] = [];
    for (const spans of row) cells.push(await Paragraph.set(spans, size, fonts));
    paragraphs.push(cells);
  }
  const needs = grid.align.map((_, column) => {
    const most = (measure: "narrowest" | "widest"): number =>
      paragraphs.reduce((width, row) => Math.max(width, row[column]?.[measure] ?? 0), 0) + 2 * pad;
    return { narrowest: Math.min(most("narrowest"), pages.width / 2), widest: most("widest") };
  });
  const widths = columnWidths(needs, pages.width);
  const [header = [], ...body] = paragraphs.map((row) =>
    row.map((paragraph, column): Cell => ({
      lines: paragraph.lines((widths[column] ?? 0) - 2 * pad),
      align: grid.align[column] ?? (grid.isRightToLeft ? "right" : "left"),
    })),
  );

  const linesOf = (row: Cell[]): number => Math.max(1, ...row.map((cell) => cell.lines.length));
  const heightOf = (lines: number): number => lines * step + 2 * PAD_Y;
  const headerHeight = heightOf(linesOf(header));
  /** What must fit on the page for the row to begin there. */
  const startOf = (row: Cell[]): number =>
    heightOf(heightOf(linesOf(row)) > pages.height / 2 ? 2 : linesOf(row));

  const drawRow = (row: Cell[]): void => {
    for (let from = 0; from < linesOf(row);) {
      const isNewPage = pages.need(startOf(row));
      if (isNewPage && row !== header && headerHeight < pages.height / 4) drawRow(header);
      const count = Math.min(
        linesOf(row) - from,
        Math.floor((pages.room - 2 * PAD_Y) / step + 1e-6),
      );
      if (row === header) pages.fill(MARGIN, pages.y, pages.width, heightOf(count), COLOURS.shade);
      for (const [column, { lines, align }] of row.entries()) {
        const before = grid.isRightToLeft ? widths.slice(column + 1) : widths.slice(0, column);
        const box = { x: MARGIN + sum(before) + pad, width: (widths[column] ?? 0) - 2 * pad };
        for (const [index, line] of lines.slice(from, from + count).entries()) {
          pages.draw(line, { ...box, y: pages.y + PAD_Y + index * step, size, align });
        }
      }
      pages.y += heightOf(count);
      pages.fill(MARGIN, pages.y - 0.5, pages.width, 0.5, COLOURS.line);
      from += count;
    }
  };

  pages.need(startOf(header) + startOf(body[0] ?? []));
  for (const row of [header, ...body]) drawRow(row);
}
