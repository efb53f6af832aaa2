import type { MarkedToken, Token } from "marked";
import { Refusal } from "../../../core/refusal.ts";
import { unescapeMarkdown } from "../../../core/reply/escape.ts";
import { lexMarkdown } from "../../../core/reply/lexer.ts";
import { counted, MAKE_LIMITS } from "../limits.ts";
import type { DocumentInput } from "../make.ts";
import { isRightToLeft, plain, printable, type Span } from "../type/span.ts";

export interface Text {
  kind: "text";
  spans: Span[];
  /** How many lists it is inside. */
  depth: number;
  isQuote: boolean;
  /** On the first paragraph of an item. `list` tells one list from another. */
  item?: { list: Token; start?: number; index: number };
}

export interface Grid {
  kind: "table";
  /** The header comes first, and all rows are of one length. */
  rows: Span[][][];
  align: ("center" | "right" | undefined)[];
  isRightToLeft: boolean;
}

/** A document as a flat list, which the PDF and the Word file both follow. The title is level 0. */
export type Block =
  | Text
  | Grid
  | { kind: "heading"; level: number; spans: Span[] }
  | { kind: "code"; text: string }
  | { kind: "rule" }
  | { kind: "pageBreak" };

export const COLOURS = {
  text: "#1f2933",
  muted: "#616e7c",
  link: "#1d4ed8",
  line: "#cbd2d9",
  shade: "#eef1f5",
};
/** In points, by heading level. */
export const HEADING_SIZES = [24, 18, 14, 12, 11, 11, 11];

const DEEPEST = 6;
const PORTRAIT_COLUMNS = 7;
const AMOUNT = /^[-+−(]?\p{Sc}?\s?[\d.,\s]*\d\s?[%\p{Sc}]?\)?$/u;
const EMPHASIS = { strong: "bold", em: "italic", del: "strike" } as const;

export function blocksOf({ title, markdown = "", rows = [] }: DocumentInput): Block[] {
  const blocks = printable(markdown)
    .split(/^\\pagebreak *$/m)
    .flatMap((page): Block[] => [{ kind: "pageBreak" }, ...flatten(lexMarkdown(page), 0, false)])
    .slice(1);
  const [first] = blocks;
  if (title?.trim()) {
    if (first?.kind === "heading" && plain(first.spans) === title) blocks.shift();
    blocks.unshift({ kind: "heading", level: 0, spans: [{ text: printable(title) }] });
  }
  if (rows.some((row) => row.length > 0)) {
    const cells = rows.map((row) => row.map((cell) => [{ text: printable(String(cell ?? "")) }]));
    blocks.push(gridOf(cells, []));
  }
  const cells = blocks.flatMap((block) => (block.kind === "table" ? block.rows.flat() : []));
  if (cells.length > MAKE_LIMITS.pageCells)
    throw tooLarge(`${counted(MAKE_LIMITS.pageCells)} cells`);
  return blocks;
}

function tooLarge(limit: string): Refusal {
  return new Refusal(
    "too_large",
    `Tables in this format hold ${limit} at most. Make an Excel file.`,
  );
}

export function isLandscape(blocks: Block[]): boolean {
  return blocks.some((block) => block.kind === "table" && block.align.length > PORTRAIT_COLUMNS);
}

function flatten(tokens: Token[], depth: number, isQuote: boolean): Block[] {
  return (tokens as MarkedToken[]).flatMap((token, index): Block[] => {
    switch (token.type) {
      case "space":
      case "checkbox":
        return [];
      case "hr":
        return [{ kind: "rule" }];
      case "code":
        return [{ kind: "code", text: token.text }];
      case "heading":
        return [{ kind: "heading", level: token.depth, spans: spansOf(token.tokens) }];
      case "blockquote":
        return flatten(token.tokens, depth, true);
      case "table": {
        const rows = [token.header, ...token.rows];
        return [
          gridOf(
            rows.map((row) => row.map((cell) => spansOf(cell.tokens))),
            token.align,
          ),
        ];
      }
      case "list":
        return token.items.flatMap((item, index) => {
          const inner = Math.min(depth + 1, DEEPEST);
          const blocks = flatten(item.tokens, inner, isQuote);
          const [first] = blocks;
          const isOwn = first?.kind === "text" && !first.item;
          const text: Text = isOwn ? first : { kind: "text", spans: [], depth: inner, isQuote };
          text.item = { list: token, start: token.start === "" ? undefined : token.start, index };
          return isOwn ? blocks : [text, ...blocks];
        });
      default: {
        const box = tokens[index - 1]?.type === "checkbox" ? tokens.slice(index - 1, index) : [];
        return [{ kind: "text", spans: spansOf([...box, token]), depth, isQuote }];
      }
    }
  });
}

function spansOf(tokens: Token[], style: Omit<Span, "text"> = {}): Span[] {
  return (tokens as MarkedToken[]).flatMap((token): Span[] => {
    switch (token.type) {
      case "strong":
      case "em":
      case "del":
        return spansOf(token.tokens, { ...style, [EMPHASIS[token.type]]: true });
      case "link":
      case "image": {
        const link = /^(https?|mailto|tel):/i.test(token.href) ? URL.parse(token.href) : null;
        return spansOf(token.tokens, { ...style, link: link?.href });
      }
      case "codespan":
        return [{ ...style, text: token.text, code: true }];
      case "checkbox":
        return [{ ...style, text: token.checked ? "✓ " : "□ " }];
      case "br":
        return [{ ...style, text: "\n" }];
      default: {
        if ("tokens" in token && token.tokens) return spansOf(token.tokens, style);
        // A table's cell has no other way to break a line.
        const text = unescapeMarkdown(token.raw.replace(/<br ?\/?>/g, "\n"));
        return [{ ...style, text: printable(text) }];
      }
    }
  });
}

function gridOf(cells: Span[][][], given: (string | null)[]): Grid {
  const columns = cells.reduce((most, row) => Math.max(most, row.length), 0);
  if (columns > MAKE_LIMITS.pageColumns) throw tooLarge(`${MAKE_LIMITS.pageColumns} columns`);
  const rows = cells.map((row, index) =>
    Array.from({ length: columns }, (_, column) =>
      (row[column] ?? []).map((span) => (index === 0 ? { ...span, bold: true } : span)),
    ),
  );
  const align = Array.from({ length: columns }, (_, column) => {
    const chosen = given[column];
    if (chosen) return chosen === "center" || chosen === "right" ? chosen : undefined;
    const values = rows.slice(1).flatMap((row) => plain(row[column] ?? []) || []);
    const isAmounts =
      values.length > 0 && values.every((value) => value.length < 40 && AMOUNT.test(value));
    return isAmounts ? "right" : undefined;
  });
  return { kind: "table", rows, align, isRightToLeft: isRightToLeft(plain(rows[0]?.flat() ?? [])) };
}
