import {
  Document,
  Footer,
  HeadingLevel,
  Packer,
  PageNumber,
  Paragraph,
  Table,
  TableCell,
  TableRow,
  TextRun,
} from "docx";
import type { DocumentInput } from "../make.ts";
import { plain } from "../type/span.ts";
import {
  type Block,
  blocksOf,
  COLOURS,
  type Grid,
  HEADING_SIZES,
  isLandscape,
  type Text,
} from "./blocks.ts";
import { columnWidths } from "./columns.ts";
import { paragraphOf } from "./word-paragraph.ts";

/** Word measures in twentieths of a point, and type in halves. */
const A4 = { width: 11_906, height: 16_838 };
const MARGIN = 1120;
const INDENT = 440;
const CHARACTER = 120;
/** Characters. Word would cut off a row that it may not split and that outgrows a page. */
const SHORT_ROW = 400;
const HEADINGS = [
  HeadingLevel.TITLE,
  HeadingLevel.HEADING_1,
  HeadingLevel.HEADING_2,
  HeadingLevel.HEADING_3,
  HeadingLevel.HEADING_4,
  HeadingLevel.HEADING_5,
  HeadingLevel.HEADING_6,
];
const RULE = { style: "single", size: 4, color: COLOURS.line } as const;
const NO_RULE = { style: "none" } as const;

export async function writeWord(input: DocumentInput): Promise<Uint8Array> {
  const blocks = blocksOf(input);
  const isWide = isLandscape(blocks);
  // Each list has a definition of its own, so that each counts from its own start.
  const firsts = blocks.filter(
    (block): block is Text => block.kind === "text" && block.item?.index === 0,
  );
  const lists = new Map(firsts.map(({ item }, index) => [item?.list, `list${index}`]));
  const headings = HEADING_SIZES.map((size, level) => [
    level === 0 ? "title" : `heading${level}`,
    {
      run: { size: size * 2, bold: true, color: COLOURS.text },
      paragraph: {
        keepNext: true,
        spacing: { before: level && size * 18, after: level ? 100 : 240 },
      },
    },
  ]);
  const pageNumber = new TextRun({ children: [PageNumber.CURRENT], color: COLOURS.muted });
  const document = new Document({
    title: input.title && plain(blocks[0]?.kind === "heading" ? blocks[0].spans : []),
    creator: "Errand",
    lastModifiedBy: "Errand",
    styles: {
      default: {
        document: {
          run: { font: "Arial", size: 21 },
          paragraph: { spacing: { after: 140, line: 276 } },
        },
        ...Object.fromEntries(headings),
      },
    },
    numbering: {
      config: firsts.map(({ item, depth }, index) => ({
        reference: `list${index}`,
        levels: Array.from({ length: depth }, (_, level) => ({
          level,
          ...(item?.start === undefined
            ? { format: "bullet", text: depth % 2 ? "•" : "–" }
            : { format: "decimal", text: `%${level + 1}.`, start: item.start }),
          style: { paragraph: { indent: { left: depth * INDENT, hanging: INDENT * 0.75 } } },
        })),
      })),
    },
    sections: [
      {
        properties: {
          page: {
            size: { ...A4, orientation: isWide ? "landscape" : "portrait" },
            margin: { top: MARGIN, right: MARGIN, bottom: MARGIN, left: MARGIN },
          },
        },
        footers: {
          default: new Footer({
            children: [new Paragraph({ alignment: "center", children: [pageNumber] })],
          }),
        },
        children: blocks.flatMap((block, index) =>
          elementsOf(block, {
            lists,
            width: (isWide ? A4.height : A4.width) - 2 * MARGIN,
            startsPage: blocks[index - 1]?.kind === "pageBreak",
          }),
        ),
      },
    ],
  });
  return new Uint8Array(await Packer.toArrayBuffer(document));
}

interface Place {
  lists: Map<unknown, string>;
  width: number;
  startsPage: boolean;
}

function elementsOf(block: Block, { lists, width, startsPage }: Place): (Paragraph | Table)[] {
  const start = startsPage ? { pageBreakBefore: true } : {};
  const spacer = { spacing: { after: 0, line: 160 } };
  switch (block.kind) {
    case "pageBreak":
      return [];
    case "rule":
      return [new Paragraph({ ...start, border: { bottom: RULE } })];
    case "heading":
      return [paragraphOf(block.spans, { ...start, heading: HEADINGS[block.level] })];
    case "code":
      return [
        paragraphOf([{ text: block.text, code: true }], {
          ...start,
          shading: { fill: COLOURS.shade },
        }),
      ];
    case "table":
      return [
        ...(startsPage ? [new Paragraph({ ...start, ...spacer })] : []),
        tableOf(block, width),
        // Word would join two tables that touch.
        new Paragraph(spacer),
      ];
    case "text": {
      const reference = lists.get(block.item?.list);
      return [
        paragraphOf(block.spans, {
          ...start,
          ...(reference
            ? { numbering: { reference, level: block.depth - 1 }, spacing: { after: 70 } }
            : { indent: { left: block.depth * INDENT + (block.isQuote ? INDENT / 2 : 0) } }),
          ...(block.isQuote && { border: { left: { ...RULE, size: 18, space: 8 } } }),
        }),
      ];
    }
  }
}

function tableOf({ rows, align, isRightToLeft }: Grid, width: number): Table {
  const needs = align.map((_, column) => {
    const texts = rows.map((row) => plain(row[column] ?? []));
    const longest = (parts: string[]): number =>
      Math.min(
        parts.reduce((most, part) => Math.max(most, part.length + 2), 0) * CHARACTER,
        width / 2,
      );
    return {
      narrowest: longest(texts.flatMap((text) => text.split(/\s/))),
      widest: longest(texts),
    };
  });
  return new Table({
    width: { size: width, type: "dxa" },
    columnWidths: columnWidths(needs, width).map(Math.floor),
    layout: "fixed",
    visuallyRightToLeft: isRightToLeft || undefined,
    margins: { top: 70, bottom: 70, left: 110, right: 110 },
    borders: {
      top: NO_RULE,
      left: NO_RULE,
      right: NO_RULE,
      insideVertical: NO_RULE,
      bottom: RULE,
      insideHorizontal: RULE,
    },
    rows: rows.map(
      (row, index) =>
        new TableRow({
          tableHeader: index === 0 || undefined,
          cantSplit: plain(row.flat()).length < SHORT_ROW,
          children: row.map(
            (spans, column) =>
              new TableCell({
                shading: index === 0 ? { fill: COLOURS.shade } : undefined,
                children: [
                  paragraphOf(spans, {
                    alignment: align[column],
                    spacing: { after: 0 },
                    ...(isRightToLeft && { bidirectional: true }),
                  }),
                ],
              }),
          ),
        }),
    ),
  });
}
