import { DAY, HOUR, MINUTE, SECOND } from "./wait.ts";
import type { Unit, When } from "./when.ts";

const SMALL =
  "one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen".split(
    " ",
  );
const TENS = ["twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety"];

const UNIT_WORDS: [Unit, string][] = [
  ["month", "months?|mos?"],
  ["second", "seconds?|secs?|s"],
  ["minute", "minutes?|mins?|m"],
  ["hour", "hours?|hrs?|h"],
  ["day", "days?|d"],
  ["week", "weeks?|wks?|w"],
  ["year", "years?|yrs?|y"],
];

/** Patterns here and in the other English files write one space for any run of them. */
export const HOUR_WORD = SMALL.slice(0, 12).join("|");
export const UNIT = `(?:${UNIT_WORDS.map(([, words]) => words).join("|")})(?![a-z])`;
const NUMBER_WORD = `(?:${TENS.join("|")})(?:(?:-| )(?:${SMALL.slice(0, 9).join("|")}))?|${SMALL.join("|")}`;
const AMOUNT = String.raw`(?:\d{1,12}(?:\.\d{1,3}|,\d\d?)? ?|(?:${NUMBER_WORD}|(?:a )?half(?: an?)?|(?:a )?quarter(?: of)?(?: an)?|a couple(?: of)?|an?) )`;
const HALF = "and a half";
const TERM = `(${AMOUNT})(${HALF} )?(${UNIT})( ${HALF})?`;
const PLAIN_TERM = TERM.replace(/\((?!\?)/g, "(?:");
export const DURATION = `${PLAIN_TERM}(?:,? ?(?:and )?${PLAIN_TERM}){0,4}`;

export function numberOf(typed: string): number {
  if (/^\d/.test(typed)) return Number(typed.replace(",", "."));
  if (typed.includes("half")) return 0.5;
  if (typed.includes("quarter")) return 0.25;
  if (/couple|other|second/.test(typed)) return 2;
  const values = typed
    .trim()
    .split(/[ -]/)
    .map((word) => (TENS.includes(word) ? 20 + 10 * TENS.indexOf(word) : SMALL.indexOf(word) + 1));
  return values.reduce((sum, value) => sum + value) || 1;
}

export function unitOf(typed: string): Unit {
  return UNIT_WORDS.find(([, words]) => new RegExp(`^(?:${words})$`).test(typed))?.[0] ?? "day";
}

/** Reads what `DURATION` matched. */
export function delayOf(typed: string): NonNullable<When["delay"]> {
  const total = { second: 0, minute: 0, hour: 0, day: 0, week: 0, month: 0, year: 0 };
  const terms = typed.matchAll(new RegExp(TERM, "g"));
  for (const [, amount = "", halfBefore, unit = "", halfAfter] of terms) {
    total[unitOf(unit)] += numberOf(amount) + ((halfBefore ?? halfAfter) ? 0.5 : 0);
  }
  const months = total.year * 12 + total.month;
  const days = Math.round((months % 1) * 30) + total.week * 7 + total.day;
  const ms = (days % 1) * DAY + total.hour * HOUR + total.minute * MINUTE + total.second * SECOND;
  return { months: Math.floor(months), days: Math.floor(days), ms: Math.round(ms) };
}
