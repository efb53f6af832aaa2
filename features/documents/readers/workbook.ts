import { type Archive, type Attributes, targetsOf } from "./archive.ts";
import { readFormats, showNumber } from "./number-formats.ts";
import { Table } from "./table.ts";
import { DAMAGED, meter, Unreadable } from "./unreadable.ts";

interface Cell {
  attributes: Attributes;
  value: string;
  formula?: string;
}

interface Book {
  strings: string[];
  formats: (string | undefined)[];
  is1904: boolean;
}

const LAST_COLUMN = 16_383;

/** Every sheet under its name, with each value as the sheet shows it. */
export async function readWorkbook(archive: Archive, main: string): Promise<string> {
  const relations = await archive.relations(main);
  const [stringsPath] = targetsOf(relations, "sharedStrings");
  const [stylesPath] = targetsOf(relations, "styles");
  const book: Book = {
    strings: stringsPath ? await readStrings(archive, stringsPath) : [],
    formats: stylesPath ? await readFormats(archive, stylesPath) : [],
    is1904: false,
  };
  const countSheets = meter("pages");
  const sheets: Attributes[] = [];
  await archive.visit(main, {
    open(name, attributes) {
      if (name === "workbookPr") book.is1904 = isTrue(attributes.date1904);
      if (name !== "sheet") return;
      countSheets(1);
      sheets.push(attributes);
    },
  });

  const table = new Table();
  const texts: string[] = [];
  for (const { name, state = "visible", "r:id": id } of sheets) {
    await readSheet(archive, relations.get(id)?.target, book, table);
    const text = table.take();
    if (text) texts.push(`## Sheet: ${name}${state === "visible" ? "" : " (hidden)"}\n${text}`);
  }
  return texts.join("\n\n");
}

async function readStrings(archive: Archive, path: string): Promise<string[]> {
  const strings: string[] = [];
  const countCells = meter("cells");
  const countCharacters = meter("characters");
  let string = "";
  await archive.visit(path, {
    text(text, parent) {
      if (parent !== "t") return;
      countCharacters(text.length);
      string += text;
    },
    close(name) {
      if (name !== "si") return;
      countCells(1);
      strings.push(string);
      string = "";
    },
  });
  return strings;
}

async function readSheet(
  archive: Archive,
  path: string | undefined,
  book: Book,
  table: Table,
): Promise<void> {
  let row: string[] = [];
  let column = -1;
  let cell: Cell = { attributes: {}, value: "" };
  await archive.visit(path, {
    open(name, attributes) {
      if (name === "f") cell.formula = "";
      if (name !== "c") return;
      cell = { attributes, value: "" };
      column = attributes.r ? columnOf(attributes.r) : column + 1;
      if (!(column >= 0 && column <= LAST_COLUMN)) throw new Unreadable(DAMAGED);
    },
    text(text, parent) {
      if (parent === "v" || parent === "t") cell.value += text;
      if (parent === "f") cell.formula += text;
    },
    close(name) {
      if (name === "c") {
        const text = show(cell, book);
        if (text.trim()) row[column] = text;
      } else if (name === "row") {
        table.add(row);
        row = [];
        column = -1;
      }
    },
  });
}

function show(
  { attributes: { t: type = "n", s: style = "0" }, value, formula }: Cell,
  book: Book,
): string {
  if (value === "") {
    return formula !== undefined && type === "n" ? `(not calculated: =${formula})` : "";
  }
  if (type === "b") return isTrue(value) ? "TRUE" : "FALSE";
  if (type === "n") {
    const number = Number(value);
    if (Number.isFinite(number))
      return showNumber(number, book.formats[Number(style)], book.is1904);
  }
  const text = type === "s" ? book.strings[Number(value)] : value;
  if (text === undefined) throw new Unreadable(DAMAGED);
  return text
    .replace(/_x([\da-f]{4})_/gi, (_, code: string) => String.fromCharCode(parseInt(code, 16)))
    .replaceAll("\r\n", "\n");
}

function columnOf(reference: string): number {
  const letters = /^[A-Z]*/.exec(reference)?.[0].split("") ?? [];
  return letters.reduce((sum, letter) => sum * 26 + parseInt(letter, 36) - 9, 0) - 1;
}

const isTrue = (value: string | undefined): boolean => value === "1" || value === "true";
