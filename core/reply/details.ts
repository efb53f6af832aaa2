/** Finds email addresses, phone numbers and long numbers in plain text, in linear time. */
import { parsePhoneNumberFromString as parsePhone } from "libphonenumber-js/mobile";
import { isEveryday, isMoment } from "./everyday.ts";
import { readingOf } from "./reading.ts";

const MIN_DIGITS = 6;
/** No everyday number is longer, and no word further away says what one is. */
const NEARBY = 40;

/** Scripts without spaces are left out, or an address would take its whole sentence with it. */
const LETTER = String.raw`[[\p{L}\d]--[\p{sc=Han}\p{sc=Hira}\p{sc=Kana}\p{sc=Hang}\p{sc=Thai}]]`;
/** What is left of markup. WhatsApp may hide these, so they do not break a value up. */
const MARKER = "[*_~`\\\\]";
const LOCAL = String.raw`[${LETTER}${MARKER}.%+'\-]`;
const LABEL = String.raw`[${LETTER}${MARKER}\-]+`;
const EMAIL = new RegExp(
  String.raw`(?<!${LOCAL})${LOCAL}+@(?!\dx\.)(?:${LABEL}\.)+${MARKER}*[${LETTER}--\d]{2,}`,
  "gv",
);

const URL =
  /(?:[Hh]ttps?:\/\/|HTTPS?:\/\/|[Ww]{3}\.|(?<![\w.-])[A-Za-z][\w.-]*\.[a-z]{2,6}\/)[!-~]*/g;
/** A link whose purpose is to hold someone's number. */
const CONTACT_LINK =
  /\bwa\.me\b|whatsapp\.com\/send|\/#?p?\/?\+\d|\b(?:tel|sms|callto):|(?:phone|tel|mobile)(?:_?number)?=/i;

const IBAN = /\b[A-Z]{2}\d\d(?: ?[A-Z\d]{4}){2,7}(?: ?[A-Z\d]{1,3})?\b/g;
/** Capitals among digits, as in a passport number. `1920X1080` is a size. */
const MIXED_ID = /\b(?!\d{1,4}X\d{1,4}\b)(?=[A-Z]*\d+[A-Z]+\d)[A-Z\d]+\b/g;

const GROUP = String.raw`(?:\(\+?(?:${MARKER}{0,4}\d){1,5}${MARKER}{0,3}\)|\d+)`;
const GAP = `${MARKER}{0,3}(?: {0,2}[-/] {0,2}|[.,:'·]| {1,2})?${MARKER}{0,3}`;
const DIGIT_GROUPS = new RegExp(String.raw`\+?${GROUP}(?:${GAP}${GROUP})*`, "g");

export interface Detail {
  kind: "email" | "number";
  start: number;
  end: number;
  /** As read, without what disguises it. */
  value: string;
  /** A price, a range or the like, which is long enough to be a detail in another sentence. */
  isEveryday?: boolean;
}

/** In order of their starts. Two may overlap. */
export function findDetails(original: string): Detail[] {
  if (!/[\p{N}@＠﹫\p{sc=Han}]/u.test(original)) return [];
  const { text, starts, ends } = readingOf(original);
  const found: Detail[] = [];
  const claim = (kind: Detail["kind"], value: string, start: number): string => {
    if (kind === "number" && digitsOf(value).length < MIN_DIGITS) return value;
    found.push({ kind, value, start, end: start + value.length });
    return blank(value);
  };
  const rest = text
    .replace(EMAIL, (value, start: number) => claim("email", value, start))
    .replace(URL, (url) => (CONTACT_LINK.test(url) ? url : blank(url)))
    .replace(IBAN, (value, start: number) => claim("number", value, start))
    .replace(MIXED_ID, (value, start: number) => claim("number", value, start));

  for (const { 0: groups, index } of rest.matchAll(DIGIT_GROUPS)) {
    if (groups.length < MIN_DIGITS) continue;
    for (const span of numbersIn(groups, index)) found.push(numberAt(rest, span));
  }
  return found
    .map((it) => ({ ...it, start: starts[it.start] ?? 0, end: ends[it.end - 1] ?? 0 }))
    .sort((one, other) => one.start - other.start);
}

/** Two details are the same value if they share one of these. */
export function keysOf({ kind, value }: Detail): string[] {
  if (kind === "email") return [value.toLowerCase().replace(/[*~`\\]|^[_'.]+/g, "")];
  if (/[A-Z]/.test(value)) return [value.replaceAll(" ", "")];
  const digits = digitsOf(value.replace("(0)", "")).replace(/^0+/, "");
  const mayHaveCountry = digits.length > 10 || /^\(?(?:\+|00)/.test(value);
  const phone = mayHaveCountry && digits.length <= 15 ? parsePhone(`+${digits}`) : undefined;
  return phone?.isPossible() ? [digits, phone.nationalNumber.replace(/^0+/, "")] : [digits];
}

interface Span {
  start: number;
  end: number;
}

/** Groups of digits are one number, but for dates, times and whole numbers side by side. */
function numbersIn(groups: string, offset: number): Span[] {
  const spans: (Span & { digits: number })[] = [];
  let open: (typeof spans)[number] | undefined;
  for (const { 0: word, index } of groups.matchAll(/\S+/g)) {
    const [start, digits] = [offset + index, digitsOf(word).length];
    if (digits === 0) continue;
    if (word.length <= NEARBY && isMoment(unmarked(word))) {
      open = undefined;
      continue;
    }
    if (!open || (open.digits >= 9 && digits >= 9))
      spans.push((open = { start, end: 0, digits: 0 }));
    open.end = start + word.length;
    open.digits += digits;
  }
  return spans.filter(({ digits }) => digits >= MIN_DIGITS);
}

/** Letters that touch a number are part of it. */
function numberAt(text: string, { start, end }: Span): Detail {
  const value = unmarked(text.slice(start, end));
  const before = text.slice(Math.max(start - NEARBY, 0), start);
  const after = text.slice(end, end + NEARBY);
  return {
    kind: "number",
    value,
    start: start - (/[a-z\d]*$/i.exec(before)?.[0].length ?? 0),
    end: end + (/^[a-z\d]*/i.exec(after)?.[0].length ?? 0),
    isEveryday: value.length <= NEARBY && isEveryday(value, before, after),
  };
}

function unmarked(number: string): string {
  return number.replace(/(?<=\d)[~_](?=\d)/g, "-").replace(/[*_~`\\]/g, "");
}

function digitsOf(text: string): string {
  return text.replace(/\D/g, "");
}

function blank(text: string): string {
  return "\n".repeat(text.length);
}
