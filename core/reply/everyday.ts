/** Tells the numbers of everyday talk from those that identify someone or unlock something. */

function whole(source: string): RegExp {
  return new RegExp(`^(?:${source})$`);
}

const DAY = String.raw`(?:0?[1-9]|[12]\d|3[01])`;
const MONTH = "(?:0?[1-9]|1[0-2])";
const YEAR = String.raw`(?:1[5-9]|2[01])\d\d`;
const HOUR = String.raw`(?:[01]?\d|2[0-4])`;
const DAY_AND_MONTH = `(?:${DAY}[-./]${MONTH}|${MONTH}[-./]${DAY})`;
const DATE = `${YEAR}[-./]${MONTH}[-./]${DAY}|${DAY_AND_MONTH}[-./]${YEAR}`;
const TIME = String.raw`\d\d?:[0-5]\d(?::[0-5]\d(?:[.,]\d{1,9})?)?`;
const MOMENT = `(?:${DATE}|${TIME})`;
const SHORT_DATE = String.raw`(?:${DAY_AND_MONTH}[-./]\d\d|${DAY}[./]${MONTH}\.?|${MONTH}/${DAY})`;

const MOMENTS = whole(
  [
    `(?:(?:${MOMENT}|${SHORT_DATE}|\\d\\d?)[-,/])?${MOMENT}(?:-\\d\\d?)?`,
    String.raw`${HOUR}\.[0-5]\d-${HOUR}\.[0-5]\d`,
  ].join("|"),
);

/** Each could be part of a phone number too, so it counts only with few other digits beside it. */
const CALENDAR = whole(
  [
    `${SHORT_DATE}(?:-${SHORT_DATE})?`,
    String.raw`${YEAR}[-./]\d\d|${MONTH}[-./]${YEAR}`,
    String.raw`(?:19|20)\d\d(?:0[1-9]|1[0-2])(?:0[1-9]|[12]\d|3[01])`,
    `[01]\\d[03]0-[012]\\d[03]0`,
  ].join("|"),
);
const YEARS = whole(`(?:${DAY}(?:-${DAY})? )?${YEAR}(?:(?:[-/ ]| - )${YEAR}){0,2}`);

const WITH_COMMAS = String.raw`[1-9]\d{0,2}(?:(?:,\d\d)*,\d{3}|(?:[,']\d{3})+)(?:\.\d{1,4})?`;
const AMOUNT = whole(
  [
    String.raw`\+?${WITH_COMMAS}`,
    String.raw`\+?(?:0|[1-9]\d{0,8})[.,]\d\d?`,
    // A measurement or a coordinate.
    String.raw`(?:[1-9]?\d)[.,]\d{1,16}|1[0-8]\d\.\d{5,6}`,
    // Nine digits in threes are a phone number in much of Europe, and six are a code.
    String.raw`[1-9]\d?(?:[. ]\d{3}){1,2}|[1-9]\d\d\.\d{3}`,
    String.raw`[1-9]\d{0,2}(?:[. ]\d{3})*(?:[. ]000|[. ]\d{3},\d\d?)`,
    String.raw`[1-9]\d{0,5}000|[1-9]\d{0,5}0{6,9}`,
  ].join("|"),
);
/** What is an amount once a currency or a unit says so. */
const QUANTITY = whole(
  String.raw`\+?(?:0|[1-9]\d{0,8}|[1-9]\d{0,2}(?:[. ]\d{3}){1,4})(?:[.,]\d{1,8})?`,
);

const OCTET = String.raw`(?:25[0-5]|2[0-4]\d|1\d\d|[1-9]?\d)`;
const VERSION = whole(
  [
    String.raw`(?=.*\.\d(?:\.|$))\d{1,4}(?:\.\d{1,5}){2,3}(?:-\d\d?)?`,
    String.raw`\d\d?\.\d\d?\.\d{1,3}`,
    String.raw`${OCTET}(?:\.${OCTET}){3}(?::\d{2,5}|/\d\d?)?`,
  ].join("|"),
);
const SMALL_NUMBERS = whole(String.raw`[1-9]\d?(?:,[1-9]\d?)+|[1-9]\d{0,3} [-/] [1-9]\d{0,3}`);

const CURRENCY =
  "USD|EUR|GBP|JPY|CNY|RMB|INR|IDR|BRL|MXN|ARS|COP|CLP|NGN|KES|ZAR|EGP|AED|SAR|PKR|BDT|VND|KRW|" +
  "RUB|UAH|TRY|PLN|CZK|HUF|SEK|NOK|DKK|CHF|CAD|AUD|NZD|SGD|HKD|MYR|PHP|THB|ILS|Rp|Rs|RM|" +
  "KSh|Ksh|kr|zł|руб|грн|Kč|TL|lei|Ft";
const UNIT =
  "dollars|euros?|pounds|rupees|rupiah|pesos|reais|yen|yuan|won|naira|k?m|[cm]m|miles|feet|ft|" +
  "[km]?g|tons|tonnes|lbs?|lit(?:re|er)s|ml|[kmgt]i?b|bytes|k?wh?|k?cal|ms|seconds|minutes|" +
  "hours|days|years|people|residents|inhabitants|users|views|votes|steps|words|tokens|points|units";
const CURRENCY_BEFORE = new RegExp(String.raw`(?:\p{Sc}|\b(?:${CURRENCY})\.?) ?-?$`, "u");
const CURRENCY_AFTER = new RegExp(`^ ?(?:[\\p{Sc}円元원]|(?:${CURRENCY})(?!\\p{L}))`, "u");
const UNIT_AFTER = new RegExp(`^ ?(?:%|(?:${UNIT})(?!\\p{L}))`, "iu");
const PRICE_BEFORE =
  /\b(?:prices?|costs?|total|precios?|preços?|prix|preise?)(?: is| are| was| of)?:? $/i;
const RANGE_BEFORE = /\b(?:pages?|pp\.?|lines?|rows?|rooms?|between|range|about|around) $/i;
const VERSION_BEFORE = /\b(?:v|version |build )$/i;

/** Words that say what follows is no amount, whatever it looks like. */
const DETAIL_BEFORE =
  /(?:\b(?:code|c[oó]digo|kode|pin|otp|pass(?:word|code|port)|phone|tel|tel[eé]fon[eo]?|mobile|whatsapp|sms|fax|id|dni|ssn|rut|account|card|(?:his|her|my|their|your|our) number)(?: (?:number|no|is|was))*[ :=#."*]*|\b(?:call|dial|ring|text|reach)(?: me| us| him| her| them)?(?: on| at)? |wa\.me\/)$/i;

/** One code in ten thousand has no letter. These are the digits that codes are made of. */
const APPROVAL_CODE = /\/(?:approve|deny) [34679]{6}$/;

/** Whether one word is a date or a time beyond doubt, whatever stands beside it. */
export function isMoment(word: string): boolean {
  return MOMENTS.test(word);
}

/** Whether a number is a date, time, range, price, amount, version or approval code. */
export function isEveryday(number: string, before: string, after: string): boolean {
  if (APPROVAL_CODE.test(before + number)) return true;
  const sides = number.split(/ ?[-/] ?/);
  const isQuantity = sides.length <= 2 && sides.every((it) => QUANTITY.test(it) || AMOUNT.test(it));
  if (isQuantity && (CURRENCY_BEFORE.test(before) || CURRENCY_AFTER.test(after))) return true;
  if (DETAIL_BEFORE.test(before)) return false;
  if (
    PRICE_BEFORE.test(before) &&
    /^[1-9]\d{0,7}$|^[1-9]\d{0,3}(?: [1-9]\d{0,3}){1,2}$/.test(number)
  )
    return true;
  if (isQuantity && UNIT_AFTER.test(after)) return true;
  if (VERSION_BEFORE.test(before) && /^\d{1,4}(?:\.\d{1,10}){1,3}$/.test(number)) return true;
  // Digits that letters lead into are an id.
  if (/[a-z]$/i.test(before) && /^\d+$/.test(number)) return false;
  if ([AMOUNT, YEARS, SMALL_NUMBERS].some((form) => form.test(number))) return true;
  if (sides.length === 2 && isRange(sides, before)) return true;

  const others = number
    .split(" ")
    .filter((word) => ![CALENDAR, AMOUNT, VERSION].some((form) => form.test(word)));
  return /^(?![+(0])(?:\D*\d){0,4}\D*$/.test(others.join(""));
}

/** `555-1234` and `123-456` rise too, so the ends must also be round, close or introduced. */
function isRange(sides: string[], before: string): boolean {
  const isShort = (side: string): boolean => /^[1-9]\d{0,4}$/.test(side);
  if (!sides.every(isShort)) return sides.every((side) => AMOUNT.test(side) || isRound(side));
  const [from = 0, to = 0] = sides.map(Number);
  return from < to && (sides.every(isRound) || to - from <= 50 || RANGE_BEFORE.test(before));
}

function isRound(side: string): boolean {
  return /^(?:[1-9]\d?|[1-9]\d{0,2}(?:0|[27]5)|[1-9]\d\d00)$/.test(side);
}
