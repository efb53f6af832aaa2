import type { FontFiles } from "../font-files.ts";
import type { DocumentInput } from "../make.ts";
import { Fonts } from "../type/fonts.ts";
import { Paragraph } from "../type/paragraph.ts";
import { type Block, blocksOf, COLOURS, HEADING_SIZES, isLandscape, type Text } from "./blocks.ts";
import { LEADING, MARGIN, Pages } from "./pdf-pages.ts";
import { drawTable } from "./pdf-table.ts";

const BODY_SIZE = 10.5;
const SMALL_SIZE = 9;
const INDENT = 22;
const GAP = 8;
/** A heading moves to the next page unless a table's header and a row, or three lines, follow it. */
const AFTER_HEADING = 70;

export async function writePdf(input: DocumentInput, files: FontFiles): Promise<Uint8Array> {
  const blocks = blocksOf(input);
  const fonts = new Fonts(files);
  const pages = new Pages(input.title, isLandscape(blocks));
  for (const [index, block] of blocks.entries()) {
    await drawBlock(pages, block, fonts);
    const isInList = [block, blocks[index + 1]].every((one) => one?.kind === "text" && one.depth);
    pages.gap = isInList || block.kind === "heading" ? GAP / 2 : GAP;
    if (block.kind === "table" || (block.kind === "heading" && block.level === 0)) pages.gap = 12;
  }
  await numberPages(pages, fonts);
  return pages.finish();
}

async function drawBlock(pages: Pages, block: Block, fonts: Fonts): Promise<void> {
  switch (block.kind) {
    case "pageBreak":
      return pages.endPage();
    case "table":
      return drawTable(pages, block, fonts);
    case "text":
      return drawText(pages, block, fonts);
    case "rule":
      pages.need(GAP);
      pages.fill(MARGIN, pages.y + GAP / 2, pages.width, 0.75, COLOURS.line);
      pages.y += GAP;
      return;
    case "heading": {
      const size = HEADING_SIZES[block.level] ?? BODY_SIZE;
      const spans = block.spans.map((span) => ({ ...span, bold: true }));
      const heading = await Paragraph.set(spans, size, fonts);
      pages.gap += size / 2;
      pages.need(heading.lines(pages.width).length * size * LEADING + AFTER_HEADING);
      return flow(pages, heading, 0);
    }
    case "code": {
      const code = await Paragraph.set([{ text: block.text, code: true }], SMALL_SIZE, fonts);
      flow(pages, code, GAP, (height) =>
        pages.fill(MARGIN, pages.y - 0.5, pages.width, height + 1, COLOURS.shade),
      );
    }
  }
}

async function drawText(pages: Pages, block: Text, fonts: Fonts): Promise<void> {
  const { spans, item, depth, isQuote } = block;
  const text = await Paragraph.set(spans.length > 0 ? spans : [{ text: " " }], BODY_SIZE, fonts);
  const isReversed = text.isRightToLeft;
  const indent = depth * INDENT + (isQuote ? 14 : 0);
  const number = item?.start === undefined ? undefined : item.start + item.index;
  const label =
    number === undefined ? (depth % 2 ? "•" : "–") : isReversed ? `.${number}` : `${number}.`;
  const [marker] = item
    ? (await Paragraph.set([{ text: label }], BODY_SIZE, fonts)).lines(INDENT * 4)
    : [];
  flow(pages, text, indent, (height, index) => {
    const edge = isReversed ? MARGIN + pages.width - 2.5 : MARGIN;
    if (isQuote) pages.fill(edge, pages.y, 2.5, height + 0.5, COLOURS.line);
    if (!marker || index > 0) return;
    const inset = indent - 6;
    pages.draw(marker, {
      x: isReversed ? MARGIN + pages.width - inset : MARGIN + inset,
      y: pages.y,
      width: 0,
      size: BODY_SIZE,
      align: isReversed ? "left" : "right",
    });
  });
}

/** Draws a paragraph, and leaves no single line of it alone on a page. */
function flow(
  pages: Pages,
  paragraph: Paragraph,
  indent: number,
  decorate?: (height: number, index: number) => void,
): void {
  const { size, isRightToLeft } = paragraph;
  const width = pages.width - indent;
  const lines = paragraph.lines(width);
  const step = size * LEADING;
  for (const [index, line] of lines.entries()) {
    const left = lines.length - index;
    const together = index === 0 ? (left <= 3 ? left : 2) : left === 2 ? 2 : 1;
    pages.need(together * step);
    decorate?.(step, index);
    pages.draw(line, {
      x: MARGIN + (isRightToLeft ? 0 : indent),
      y: pages.y,
      width,
      size,
      align: isRightToLeft ? "right" : "left",
    });
    pages.y += step;
  }
}

async function numberPages(pages: Pages, fonts: Fonts): Promise<void> {
  const { count } = pages.pdf.bufferedPageRange();
  for (let index = 0; count > 1 && index < count; index++) {
    const number = await Paragraph.set([{ text: `${index + 1} / ${count}` }], SMALL_SIZE, fonts);
    pages.pdf.switchToPage(index);
    for (const line of number.lines(pages.width)) {
      pages.draw(line, {
        x: MARGIN,
        y: MARGIN + pages.height + 2 * GAP,
        width: pages.width,
        size: SMALL_SIZE,
        align: "center",
        colour: COLOURS.muted,
      });
    }
  }
}
