import * as z from "zod";
import { Refusal } from "../../core/refusal.ts";
import { literal } from "../../core/reply/literal.ts";
import { Account, action, type Caller, can, excerpt, line, Offset, Which } from "./account.ts";
import { DRIVE_TOOLS, FileId } from "./drive.ts";
import { path } from "./endpoints.ts";

const MAX_WRITTEN_LENGTH = 20_000;
const CORNER = /^([A-Z]{1,3})([1-9]\d{0,6})$/;
/** Stores each value as it is given, so that no text becomes a formula. */
const AS_GIVEN = { valueInputOption: "RAW" };

type Cell = string | number | boolean;
const Rows = z
  .array(
    z
      .array(z.union([z.string(), z.number(), z.boolean()]))
      .min(1)
      .max(200),
  )
  .min(1)
  .max(500)
  .refine(
    (rows) => JSON.stringify(rows).length <= MAX_WRITTEN_LENGTH,
    `That is over ${MAX_WRITTEN_LENGTH} characters. Write it in parts.`,
  )
  .describe("Values, never formulas.");
const Target = {
  spreadsheet: FileId,
  tab: line(100).optional().describe("By default the first."),
  account: Which,
};

interface Opened {
  account: Account;
  id: string;
  title: string;
  tab: string;
  tabs: string[];
}

async function open(
  { spreadsheet: id, tab: wanted, account: named }: z.infer<z.ZodObject<typeof Target>>,
  call: Caller,
  ability: "sheets-read" | "sheets-write" = "sheets-write",
): Promise<Opened> {
  type Titled = { properties: { title: string } };
  const account = await Account.one(call, ability, named);
  const { properties, sheets = [] } = await account.json<Titled & { sheets?: Titled[] }>({
    api: "sheets",
    path: path`spreadsheets/${id}`,
    query: { fields: "properties.title,sheets.properties.title" },
  });
  const tabs = sheets.map((it) => it.properties.title);
  const tab = tabs.find((it) => !wanted || it.toLowerCase() === wanted.toLowerCase());
  if (tab === undefined)
    throw new Refusal("not_found", "There is no such tab. Read it for a list.");
  return { account, id, title: properties.title, tab, tabs };
}

function valuesAt({ id, tab }: Opened, cells?: string): string {
  const range = `'${tab.replaceAll("'", "''")}'${cells ? `!${cells}` : ""}`;
  return path`spreadsheets/${id}/values/${range}`;
}

async function read(opened: Opened, cells?: string, query = {}): Promise<Cell[][]> {
  const request = { api: "sheets", path: valuesAt(opened, cells), query } as const;
  return (await opened.account.json<{ values?: Cell[][] }>(request)).values ?? [];
}

/** The cells that `rows` cover from their top left corner: "B2:D3". */
function blockOf(corner: string, rows: Cell[][]): string {
  const [, letters = "", row] = CORNER.exec(corner) ?? [];
  const first = Array.from(letters).reduce((sum, it) => sum * 26 + it.charCodeAt(0) - 64, 0);
  let last = "";
  for (
    let n = first + Math.max(...rows.map((it) => it.length)) - 1;
    n > 0;
    n = Math.floor((n - 1) / 26)
  ) {
    last = String.fromCharCode(65 + ((n - 1) % 26)) + last;
  }
  return `${corner}:${last}${Number(row) + rows.length - 1}`;
}

function shown(rows: Cell[][]): string {
  return literal(rows.map((row) => row.map((it) => JSON.stringify(it)).join(", ")).join("\n"));
}

function linkTo(id: string): string {
  return `https://docs.google.com/spreadsheets/d/${id}/edit`;
}

function nameOf({ title, tab, id, account }: Opened): string {
  return `${literal(`the tab “${tab}” of “${title}”, as ${account.email}`)}\n<${linkTo(id)}>`;
}

function typed(cell: Cell): object {
  const kind = typeof cell === "boolean" ? "bool" : typeof cell;
  return { userEnteredValue: { [`${kind}Value`]: cell } };
}

export const sheetsActions = [
  action({
    name: "sheets_read",
    description: "Read a tab of a Google Sheet.",
    input: z.strictObject({
      ...Target,
      cells: z
        .string()
        .toUpperCase()
        .refine((it) => /^[A-Z]{1,3}\d{0,7}(:[A-Z]{1,3}\d{0,7})?$/.test(it), "Give it as A1:D20.")
        .optional()
        .describe("Such as A1:D20. By default all."),
      offset: Offset,
    }),
    allowed: can("sheets-read"),
    effect: () => "read",
    idempotent: true,
    async run(input, call) {
      const opened = await open(input, call, "sheets-read");
      const { title, tab, tabs } = opened;
      const first = Number(/^[A-Z]+(\d+)/.exec(input.cells ?? "")?.[1] ?? 1);
      const rows = (await read(opened, input.cells)).flatMap((row, index) =>
        row.length > 0 ? `${first + index}: ${JSON.stringify(row)}` : [],
      );
      return excerpt([JSON.stringify({ title, tab, tabs }), ...rows].join("\n"), input.offset);
    },
    isOutside: () => true,
    tool: DRIVE_TOOLS,
  }),
  action({
    name: "sheets_create",
    description: "Make a Google Sheet.",
    input: z.strictObject({ title: line(200), rows: Rows, account: Which }),
    allowed: can("sheets-write"),
    effect: () => "lasting",
    idempotent: false,
    async run({ title, rows, account: named }, call) {
      const account = await Account.one(call, "sheets-write", named);
      const rowData = rows.map((row) => ({ values: row.map(typed) }));
      const columnCount = Math.max(26, ...rows.map((row) => row.length));
      const properties = { gridProperties: { rowCount: 1000, columnCount } };
      const { spreadsheetId } = await account.json<{ spreadsheetId: string }>({
        api: "sheets",
        method: "POST",
        path: "spreadsheets",
        json: { properties: { title }, sheets: [{ properties, data: [{ rowData }] }] },
      });
      return { title, link: linkTo(spreadsheetId) };
    },
    async preview({ title, rows, account }, call) {
      const { email } = await Account.one(call, "sheets-write", account);
      return `${literal(`Make the spreadsheet “${title}” in ${email}:`)}\n\n${shown(rows)}`;
    },
    say: ({ title, link }) => `Made ${literal(`“${title}”`)}: <${link}>`,
    tool: DRIVE_TOOLS,
  }),
  action({
    name: "sheets_append",
    description: "Add rows below a Google Sheet's table.",
    input: z.strictObject({ ...Target, rows: Rows }),
    allowed: can("sheets-write"),
    effect: () => "consequential",
    idempotent: false,
    async run(input, call) {
      const opened = await open(input, call);
      await opened.account.bytes({
        api: "sheets",
        method: "POST",
        path: `${valuesAt(opened)}:append`,
        // By default, new rows overwrite whatever stands below the table.
        query: { ...AS_GIVEN, insertDataOption: "INSERT_ROWS" },
        json: { values: input.rows },
      });
      return { title: opened.title, count: input.rows.length };
    },
    preview: async (input, call) =>
      `Add these rows to ${nameOf(await open(input, call))}\n\n${shown(input.rows)}`,
    say: ({ title, count }) => literal(`Added ${count} row${count > 1 ? "s" : ""} to “${title}”.`),
    isOutside: () => true,
    tool: DRIVE_TOOLS,
  }),
  action({
    name: "sheets_update",
    description: "Overwrite cells of a Google Sheet.",
    input: z.strictObject({
      ...Target,
      corner: z
        .string()
        .toUpperCase()
        .refine((it) => CORNER.test(it), "Give one cell, such as B2.")
        .describe("The top left cell, such as B2."),
      rows: Rows,
    }),
    allowed: can("sheets-write"),
    effect: () => "consequential",
    idempotent: false,
    async run(input, call) {
      const opened = await open(input, call);
      const cells = blockOf(input.corner, input.rows);
      await opened.account.bytes({
        api: "sheets",
        method: "PUT",
        path: valuesAt(opened, cells),
        query: AS_GIVEN,
        json: { values: input.rows },
      });
      return { title: opened.title, cells };
    },
    async preview(input, call) {
      const opened = await open(input, call);
      const cells = blockOf(input.corner, input.rows);
      const old = await read(opened, cells, { valueRenderOption: "FORMULA" });
      const change = `Old:\n${shown(old) || "nothing"}\n\nNew:\n${shown(input.rows)}`;
      return `Overwrite ${cells} in ${nameOf(opened)}\n\n${change}`;
    },
    say: ({ title, cells }) => literal(`Updated ${cells} in “${title}”.`),
    isOutside: () => true,
    tool: DRIVE_TOOLS,
  }),
];
