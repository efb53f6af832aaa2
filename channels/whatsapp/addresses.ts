// The "mobile" metadata, because "min" finds nearly any digits valid in Germany, China or Brazil,
// and so cannot tell a national number from an international one typed without its +.
import {
  type CountryCode,
  getCountries,
  parsePhoneNumberFromString as parsePhone,
  type PhoneNumber,
} from "libphonenumber-js/mobile";
import { latinDigit } from "../../core/reply/reading.ts";

/** What one item of an allowlist names. */
export type Entry =
  | { kind: "everyone" }
  | { kind: "group"; jid: string }
  | { kind: "person"; jid: string }
  | { kind: "number"; digits: string }
  | { kind: "needs-country" }
  | { kind: "invalid"; reason: string };

const MAX_ENTRY_LENGTH = 300;
const ADD_PLUS = "Write it with + and the country code, like +1 202 555 0142.";

const QUOTES = /^[\s"'`“”„‘’«»[\]]+|(?<![\s"'`“”„‘’«»[\]])[\s"'`“”„‘’«»[\]]+$/g;
const JID = /(?:^|[\s<(])\+?(\d+(?:-\d+)?)(?:_\d+)?(?::\d+)?@([a-z.]+)(?=$|[\s>)])/;
const CHAT_LINK = /(?:wa\.me\/|whatsapp(?:\.com\/|:\/\/)send\/?\?phone=)(?:\+|%2b)?(\d[\d-]*)/;
const NUMBER = /(?:\(?\+ ?)?\(?\d(?:[\d ()./-]*\d)?/g;
const EXIT_CODE = /^(?:00|011)[ .-]*/;

/** North America's 555 numbers and Ofcom's drama numbers, which examples and tests use. */
const FICTIONAL = /^\+(?:1555\d{7}|1[2-9]\d\d55501\d\d|447700900\d{3}|442079460\d{3})$/;

/** WhatsApp keeps a 1 after Mexico's code in older accounts, though nobody dials it any more. */
const OLD_MEXICAN = /^\+521[2-9]\d{9}$/;

/** Splits a typed or pasted list into its items, each for `parseEntry`. */
export function splitEntries(typed: string): string[] {
  return normalize(typed)
    .split(/[,;|\r\n\u2028\u2029،؛、]|(?<=\d)\t+(?=[\d+(])/)
    .flatMap(splitAtSpaces)
    .map((item) => item.replace(QUOTES, ""))
    .filter((item) => item !== "");
}

/**
 * Reads one item. `homeNumber`, the digits of the owner's or the linked number, gives the country
 * of a number typed without one. `final` says that no home number will come later.
 */
export function parseEntry(
  typed: string,
  homeNumber: string | undefined,
  { final }: { final: boolean },
): Entry {
  if (typed.length > MAX_ENTRY_LENGTH) {
    return invalid(`${typed.slice(0, 40)}…`, "is too long. Separate numbers with commas.");
  }
  const value = normalize(typed).replace(QUOTES, "");
  const text = value.toLowerCase();
  if (text === "*") return { kind: "everyone" };
  if (/\de\+?\d{1,2}$/.test(text)) {
    return invalid(value, `was rounded by a spreadsheet, and has lost digits. ${ADD_PLUS}`);
  }
  if (text.includes("@")) return parseJid(value);
  const linked = CHAT_LINK.exec(text)?.[1];
  if (linked) return parseInternational(value, linked);
  if (text.includes("chat.whatsapp.com/")) {
    return invalid(value, "is an invite link. Use the group's id, which ends in @g.us.");
  }

  // A few digits beside the number are part of a name, such as "Flat 2".
  const spans = text.match(NUMBER) ?? [];
  const [number, another] = spans.filter((span) => span === text || digitsOf(span).length > 4);
  if (another) return invalid(value, "holds more than one number. Separate them with commas.");
  if (!number || /\d[a-z]+\d|[a-z]\d{5}|\d{5}[a-z]|:\/\/\D/.test(text)) {
    return invalid(value, `is not a phone number. ${ADD_PLUS}`);
  }
  // A spreadsheet or a script may have saved the number as a decimal.
  const whole = number.replace(/^(\+?\d{7,})\.0+$/, "$1");
  if (whole.includes("+")) return parseInternational(value, whole);
  const home = homeNumber === undefined ? undefined : parsePhone(`+${homeNumber}`);
  return home ? parseNear(value, whole, home) : parseHomeless(value, whole, final);
}

/** `+1 202 555 0142` for a phone JID. A LID or a group has no number to show. */
export function displayNumber(jid: string): string | undefined {
  const digits = /^(\d+)(?::\d+)?@(?:s\.whatsapp\.net|c\.us)$/.exec(jid)?.[1];
  if (digits === undefined) return undefined;
  const spaced = parsePhone(`+${digits}`)?.formatInternational();
  return spaced !== undefined && digitsOf(spaced) === digits ? spaced : `+${digits}`;
}

function normalize(typed: string): string {
  return typed
    .normalize("NFKC")
    .replace(/\p{Cf}/gu, "")
    .replace(/\p{Zs}+/gu, " ")
    .replace(/[\p{Pd}−]/gu, "-")
    .replace(/(?![0-9])\p{Nd}/gu, latinDigit);
}

function digitsOf(text: string): string {
  return text.replace(/\D/g, "");
}

function invalid(value: string, problem: string): Entry {
  return { kind: "invalid", reason: `"${value}" ${problem}` };
}

function numberEntry(phone: PhoneNumber): Entry {
  return { kind: "number", digits: digitsOf(phone.number) };
}

/** A space ends an item only where the words on both sides cannot be one number. */
function splitAtSpaces(line: string): string[] {
  const items: string[] = [];
  let item = "";
  let digits = 0;
  let closed = false;
  for (const word of line.split(/[ \t]/)) {
    const length = digitsOf(word).length;
    const standsAlone = word === "*" || /@[a-z]|wa\.me\//i.test(word);
    const opens = standsAlone || /^(?:tel:|["'<(])?\+/i.test(word);
    if (closed ? opens || length > 0 : opens ? digits >= 7 : digits >= 10 && length >= 10) {
      items.push(item);
      [item, digits, closed] = ["", 0, false];
    }
    item += ` ${word}`;
    digits += length;
    closed ||= standsAlone;
  }
  return [...items, item];
}

function parseJid(value: string): Entry {
  const [, user = "", domain] = JID.exec(value.toLowerCase()) ?? [];
  if (value.indexOf("@") === value.lastIndexOf("@")) {
    if (domain === "g.us") return { kind: "group", jid: `${user}@g.us` };
    const server = domain === "c.us" ? "s.whatsapp.net" : domain;
    if ((server === "s.whatsapp.net" || server === "lid") && /^[1-9]\d*$/.test(user)) {
      return { kind: "person", jid: `${user}@${server}` };
    }
  }
  return invalid(
    value,
    "is not a WhatsApp id. Use a phone number, or digits followed by @s.whatsapp.net, @lid or @g.us.",
  );
}

function parseInternational(value: string, number: string): Entry {
  const phone = possible(`+${digitsOf(number.replace("(0)", "")).replace(/^00/, "")}`);
  if (phone) return numberEntry(phone);
  return invalid(value, "is not a whole phone number. Check its country code and its length.");
}

function possible(number: string, home?: CountryCode | PhoneNumber): PhoneNumber | undefined {
  const phone = parsePhone(
    number,
    typeof home === "object"
      ? {
          defaultCallingCode: home.countryCallingCode,
          ...(home.country && { defaultCountry: home.country }),
        }
      : home,
  );
  return phone && (phone.isPossible() || OLD_MEXICAN.test(phone.number)) ? phone : undefined;
}

/** Brazil's and Argentina's mobile digit is tried only to judge the number, never added to it. */
function isMobile(phone: PhoneNumber): boolean {
  const dialled = phone.number.replace(/^\+(?:55\d\d(?=[6-9]\d{7}$)|54(?=\d{10}$))/, "$&9");
  if (FICTIONAL.test(dialled) || OLD_MEXICAN.test(dialled)) return true;
  return parsePhone(dialled)?.isValid() ?? false;
}

/** The number, if it starts with a country code or with an exit code and a country code. */
function readAsInternational(number: string): PhoneNumber | undefined {
  const rest = number.replace(EXIT_CODE, "").replace("(0)", "");
  const digits = digitsOf(rest);
  const phone = possible(`+${digits}`);
  const firstGroup = /\d+/.exec(rest)?.[0];
  // Nobody writes +65 9812 3456 as 659-812-3456.
  const groupedNationally =
    digits.length <= 11 && firstGroup !== digits && firstGroup !== phone?.countryCallingCode;
  return groupedNationally ? undefined : phone;
}

function parseNear(value: string, number: string, home: PhoneNumber): Entry {
  const digits = digitsOf(number);
  const national = possible(digitsOf(number.replace("(0)", "")), home);
  const international = readAsInternational(number);
  const mobileAbroad = international !== undefined && isMobile(international);
  // One digit too many is likelier a slip than a landline abroad.
  const tooLongForHome = digits.length > home.nationalNumber.length + 1;
  const abroad = mobileAbroad || tooLongForHome ? international : undefined;

  if (!national)
    return abroad
      ? numberEntry(abroad)
      : invalid(value, `is not a whole phone number. ${ADD_PLUS}`);
  if (!abroad || abroad.number === national.number) return numberEntry(national);
  if (isMobile(national)) {
    if (!mobileAbroad) return numberEntry(national);
  } else if (number.startsWith("00") || (mobileAbroad && digits.length > 10)) {
    // Ten digits or fewer could still be a shop's landline at home.
    return numberEntry(abroad);
  }
  const readings = `${national.formatInternational()} or ${abroad.formatInternational()}`;
  return invalid(value, `could be ${readings}. Write it with + and the country code.`);
}

function parseHomeless(value: string, number: string, final: boolean): Entry {
  const digits = digitsOf(number);
  const phone = readAsInternational(number);
  const abroad = phone && (isMobile(phone) || digits.length > 10) ? phone : undefined;
  if (abroad && (final || number.startsWith("00"))) return numberEntry(abroad);
  if (!final && getCountries().some((country) => possible(digits, country))) {
    return { kind: "needs-country" };
  }
  return abroad
    ? numberEntry(abroad)
    : invalid(value, `has no country code that fits. ${ADD_PLUS}`);
}
