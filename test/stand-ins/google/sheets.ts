import { type Context, Hono } from "hono";
import * as z from "zod";
import { allowing, type Api, bodyOf, found, must } from "./rules.ts";
import type { Cell, User } from "./user.ts";

const Values = z.strictObject({
  values: z.array(z.array(z.union([z.string(), z.number(), z.boolean()]))),
});
const Entered = z.union([
  z.strictObject({ stringValue: z.string() }),
  z.strictObject({ numberValue: z.number() }),
  z.strictObject({ boolValue: z.boolean() }),
  z.strictObject({ formulaValue: z.string().transform((formula) => ({ formula })) }),
]);
const Row = z.object({ values: z.array(z.object({ userEnteredValue: Entered })) });
const NewSheet = z.object({
  properties: z.object({ title: z.string() }),
  sheets: z.tuple([z.object({ data: z.tuple([z.object({ rowData: z.array(Row) })]) })]),
});

const reader = (c: Context<Api>) =>
  allowing(c, "spreadsheets", "spreadsheets.readonly", "drive", "drive.readonly");
const writer = (c: Context<Api>) => allowing(c, "spreadsheets", "drive");
const fileOf = ({ files }: User, id: string) =>
  found(files.find((it) => it.id === id && it.sheets));
const columnOf = (letters: string) =>
  Array.from(letters).reduce((sum, it) => sum * 26 + it.charCodeAt(0) - 64, 0);

/** A1 notation, with the tab's name in quotes and a quote in it doubled. */
function rangeOf(user: User, id: string, range: string) {
  const parsed = /^'((?:[^']|'')+)'(?:!([A-Z]+)(\d+):([A-Z]+)(\d+))?$/.exec(range);
  const grid = parsed && fileOf(user, id).sheets![parsed[1]!.replaceAll("''", "'")];
  must(parsed && grid, `Unable to parse range: ${range}`);
  const [, , left = "A", top = 1, right = "ZZZ", bottom = Infinity] = parsed;
  return { grid, top: +top - 1, bottom: +bottom, left: columnOf(left) - 1, right: columnOf(right) };
}

async function cellsIn(c: Context<Api>): Promise<Cell[][]> {
  const option = c.req.query("valueInputOption");
  must(option === "RAW" || option === "USER_ENTERED", "'valueInputOption' is required");
  const isFormula = (it: unknown) => option !== "RAW" && /^[=+]/.test(String(it));
  const { values } = await bodyOf(c, Values);
  return values.map((row) => row.map((it) => (isFormula(it) ? { formula: String(it) } : it)));
}

export const sheets = new Hono<Api>()
  .post("/spreadsheets", async (c) => {
    const {
      properties,
      sheets: [sheet],
    } = await bodyOf(c, NewSheet);
    const rows = sheet.data[0].rowData.map(({ values }) =>
      values.map(({ userEnteredValue }) => Object.values(userEnteredValue)[0]!),
    );
    const { id } = writer(c).addFile(properties.title, { sheets: { Sheet1: rows } });
    return c.json({ spreadsheetId: id });
  })
  .get("/spreadsheets/:id", (c) => {
    const file = fileOf(reader(c), c.req.param("id"));
    const tabs = Object.keys(file.sheets!).map((title) => ({ properties: { title } }));
    return c.json({ properties: { title: file.name }, sheets: tabs });
  })
  .get("/spreadsheets/:id/values/:range", (c) => {
    const { grid, top, bottom, left, right } = rangeOf(
      reader(c),
      c.req.param("id"),
      c.req.param("range"),
    );
    const isRaw = c.req.query("valueRenderOption") === "FORMULA";
    const render = (it: Cell) =>
      typeof it === "object" ? (isRaw ? it.formula : "0") : isRaw ? it : String(it);
    const values = grid.slice(top, bottom).map((row) => row.slice(left, right).map(render));
    return c.json({ values: values.length > 0 ? values : undefined });
  })
  .post("/spreadsheets/:id/values/:call", async (c) => {
    const range = found(/^(.+):append$/.exec(c.req.param("call"))?.[1]);
    rangeOf(writer(c), c.req.param("id"), range).grid.push(...(await cellsIn(c)));
    return c.json({});
  })
  .put("/spreadsheets/:id/values/:range", async (c) => {
    const { grid, top, bottom, left, right } = rangeOf(
      writer(c),
      c.req.param("id"),
      c.req.param("range"),
    );
    const rows = await cellsIn(c);
    const fits = rows.length <= bottom - top && rows.every((it) => it.length <= right - left);
    must(fits, "Requested writing within range, but tried writing outside it");
    for (const [y, row] of rows.entries()) {
      for (const [x, cell] of row.entries()) (grid[top + y] ??= [])[left + x] = cell;
    }
    return c.json({});
  });
