import Papa from "papaparse";
import { Table } from "./table.ts";
import { Unreadable } from "./unreadable.ts";

/** In a tie the earlier wins, since commas are the likeliest to be part of a value. */
const SEPARATORS = ["\t", ";", "|", ","];
const SAMPLE_ROWS = 200;

/** Only separators and quotes are interpreted. Every value stays as it was typed. */
export function readCsv(text: string): string {
  const [hint = "", declared] = /^"?sep=(.)"?\n/i.exec(text) ?? [];
  const body = text.slice(hint.length);
  const table = new Table();
  const delimiter = declared ?? separatorOf(body);
  // Papa sees a quoted value only if no space stands before it.
  const quoted = new RegExp(`(^|${RegExp.escape(delimiter)}) *("[^"]*(?:""[^"]*)*")`, "gm");
  const tight = body.replace(quoted, "$1$2");
  Papa.parse<string[]>(tight, {
    delimiter,
    newline: "\n",
    step({ data, errors: [error] }) {
      if (error) {
        const line = (hint + tight.slice(0, error.index)).split("\n").length;
        throw new Unreadable(`The table has a stray or unclosed quotation mark on line ${line}.`);
      }
      table.add(data);
    },
  });
  return table.take();
}

/** The one that splits most rows into the same number of cells. Papa's guess trips on titles. */
function separatorOf(text: string): string {
  const scores = SEPARATORS.map((delimiter) => {
    const { data } = Papa.parse<string[]>(text, { delimiter, newline: "\n", preview: SAMPLE_ROWS });
    const split = data.filter((row) => row.length > 1);
    const alike = [...Map.groupBy(split, (row) => row.length).values()];
    return Math.max(0, ...alike.map((rows) => rows.length));
  });
  const best = Math.max(...scores);
  return (best > 0 && SEPARATORS[scores.indexOf(best)]) || ",";
}
