import * as z from "zod";
import { SECOND } from "../../../core/time/wait.ts";
import { line } from "../account.ts";
import { Day, endOf, startOf } from "../calendar/times.ts";

const ONE_WORD = /^[a-z\d][\w@.+-]*$/;
const Term = line(200).optional();

export const Search = z.strictObject({
  words: Term.describe("Plain words, all of which must occur. No operators."),
  from: Term,
  to: Term,
  subject: Term,
  label: Term.describe("Such as inbox, sent, starred or one of their own."),
  unread: z.boolean().optional(),
  hasAttachment: z.boolean().optional(),
  since: Day.optional().describe("2027-03-15"),
  until: Day.optional(),
});

/** Gmail has no escape for a quotation mark and searches for no punctuation, so it is left out. */
function quoted(typed: string): string {
  return `"${typed.replace(/["“”„‟″＂\\]/g, " ").trim()}"`;
}

/** Typed text is quoted unless it is one plain word after an operator, so it never is one. */
export function queryOf(search: z.infer<typeof Search>, zone: string): string {
  const { words = "", from, to, subject, label, unread, hasAttachment, since, until } = search;
  return [
    ...words.split(/\s+/).map(quoted),
    ...Object.entries({ from, to, subject, label }).map(
      ([operator, value]) => value && `${operator}:${ONE_WORD.test(value) ? value : quoted(value)}`,
    ),
    unread && "is:unread",
    hasAttachment && "has:attachment",
    // Gmail reads a date as Pacific time, and seconds as they are.
    since && `after:${startOf(since, zone) / SECOND}`,
    until && `before:${endOf(until, zone) / SECOND}`,
  ]
    .filter((term) => term && term !== '""')
    .join(" ");
}
