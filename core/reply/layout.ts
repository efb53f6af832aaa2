import type { MarkedToken, Token, Tokens } from "marked";
import type { Emphasis } from "./dialect.ts";
import { unescapeMarkdown } from "./escape.ts";
import { type Mark, type Run, shownAddress } from "./runs.ts";

/** Where text is being written: the marks around it, and what each new line starts with. */
interface Place {
  runs: Run[];
  marks: readonly Mark[];
  indent: string;
}

const EMPHASIS = { strong: "bold", em: "italic", del: "strike" } as const;
const RULE = "———";
const CELL_GAP = " · ";

/** A longer table heading is given once, instead of on every row. */
const MAX_LABEL = 40;

/**
 * Turns tokens into styled text, within the strictest channel's rules: no mark inside itself,
 * and no code inside emphasis or a link.
 */
export function layOut(tokens: Token[]): Run[] {
  const runs: Run[] = [];
  writeBlocks(tokens, { runs, marks: [], indent: "" });
  return runs;
}

function write(text: string, { runs, marks, indent }: Place): void {
  if (text !== "") runs.push({ text: text.replaceAll("\n", `\n${indent}`), marks });
}

function has(place: Place, kind: Mark["kind"]): boolean {
  return place.marks.some((mark) => mark.kind === kind);
}

function within(place: Place, mark: Mark): Place {
  return has(place, mark.kind) ? place : { ...place, marks: [...place.marks, mark] };
}

/** Channels show a code block or a quote only from the left margin. */
function needsMargin(token: Token, place: Place): boolean {
  return token.type === "code" || (token.type === "blockquote" && !has(place, "quote"));
}

function writeBlocks(tokens: Token[], place: Place): void {
  let gap = "";
  for (const token of tokens as MarkedToken[]) {
    if (token.type === "space") {
      if (gap !== "" && token.raw.split("\n").length > 2) gap = "\n\n";
    } else if (token.type === "checkbox") {
      writeInline([token], place);
    } else {
      startLine(gap, needsMargin(token, place) ? { ...place, indent: "" } : place);
      writeBlock(token, place);
      gap = token.raw.endsWith("\n\n") ? "\n\n" : "\n";
    }
  }
}

function startLine(gap: string, place: Place): void {
  if (gap !== "") write(gap + place.indent, { ...place, indent: "" });
}

function writeBlock(token: MarkedToken, place: Place): void {
  switch (token.type) {
    case "heading":
      return writeEmphasis("bold", token.tokens, place);
    case "paragraph":
      return writeInline(token.tokens, place);
    case "code": {
      const language = token.lang?.split(/\s/)[0] ?? "";
      return write(token.text, { ...place, marks: [{ kind: "codeBlock", language }], indent: "" });
    }
    case "blockquote":
      if (!has(place, "quote")) {
        return writeBlocks(token.tokens, { ...within(place, { kind: "quote" }), indent: "" });
      }
      write("> ", place);
      return writeBlocks(token.tokens, { ...place, indent: `${place.indent}> ` });
    case "list":
      return writeList(token, place);
    case "table":
      return writeTable(token, place);
    case "hr":
      return write(RULE, place);
    default:
      return writeInline([token], place);
  }
}

/** Numbers stay as typed, since people answer with them, unless every item has the same one. */
function writeList(list: Tokens.List, place: Place): void {
  const typed = list.items.map((item) => /\d+[.)]|\S/.exec(item.raw)?.[0].replace("*", "-") ?? "-");
  const renumber = list.ordered && typed.length > 1 && new Set(typed).size === 1;
  list.items.forEach((item, index) => {
    const marker = renumber ? `${Number(list.start) + index}.` : (typed[index] ?? "-");
    if (index > 0) startLine(list.loose ? "\n\n" : "\n", place);
    const first = item.tokens[0];
    write(marker + (first && needsMargin(first, place) ? "\n" : " "), { ...place, indent: "" });
    writeBlocks(item.tokens, { ...place, indent: place.indent + " ".repeat(marker.length + 1) });
  });
}

function writeTable({ header, rows }: Tokens.Table, place: Place): void {
  const labelled = header.every(
    (label, column) => label.text.length <= MAX_LABEL && rows.some((row) => row[column]?.text),
  );
  if (!labelled) writeCells(header, [], within(place, { kind: "bold" }));
  rows.forEach((row, index) => {
    write(labelled && index === 0 ? "- " : "\n- ", place);
    writeCells(row, labelled ? header : [], place);
  });
}

function writeCells(cells: Tokens.TableCell[], labels: Tokens.TableCell[], place: Place): void {
  let gap = "";
  cells.forEach((cell, column) => {
    if (cell.text === "" && labels.length > 0) return;
    write(gap, place);
    const label = labels[column];
    if (label?.text) {
      writeInline(label.tokens, place);
      write(": ", place);
    }
    writeInline(cell.tokens, place);
    gap = CELL_GAP;
  });
}

function writeInline(tokens: Token[], place: Place): void {
  for (const token of tokens as MarkedToken[]) {
    switch (token.type) {
      case "strong":
      case "em":
      case "del":
        writeEmphasis(EMPHASIS[token.type], token.tokens, place);
        break;
      case "codespan":
        write(token.text, has(place, "link") ? place : within(unstyled(place), { kind: "code" }));
        break;
      case "link":
      case "image":
        writeLink(token, place);
        break;
      case "checkbox":
        write(token.checked ? "☑ " : "☐ ", place);
        break;
      case "br":
        write("\n", place);
        break;
      default:
        if (token.type === "text" && token.tokens) writeInline(token.tokens, place);
        else write(unescapeMarkdown(token.raw), place);
    }
  }
}

function unstyled(place: Place): Place {
  return { ...place, marks: place.marks.filter((mark) => mark.kind === "quote") };
}

function writeEmphasis(kind: Emphasis, tokens: Token[], place: Place): void {
  writeInline(tokens, within(place, { kind }));
}

function writeLink(token: Tokens.Link | Tokens.Image, place: Place): void {
  const bare = !token.raw.startsWith("[") && token.type === "link";
  if (bare) return write(token.text.replaceAll("\\_", "_"), place);
  const url = unescapeMarkdown(token.href).replace(/^mailto:/, "");
  if (url === "") return writeInline(token.tokens, place);
  if (token.text === "" || unescapeMarkdown(token.text) === url) return write(url, place);
  const inside = within(place, { kind: "link", url });
  writeInline(token.tokens, inside);
  write(shownAddress(url), inside);
}
