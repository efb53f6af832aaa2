import { delayOf, DURATION, HOUR_WORD, numberOf, UNIT, unitOf } from "./english-durations.ts";
import { MONTH_NAMES, WEEKDAY_NAMES } from "./names.ts";
import { type DayPart, PROBLEMS, type When } from "./when.ts";
import { AMBIGUOUS_ZONES, zoneNamed } from "./zone.ts";

/**
 * How far a match can be trusted to be a time and not part of the text:
 * - `sure`: wherever it stands;
 * - `doubtful`: beside another part of a time, or when there is no other;
 * - `edge`: only at either end of the text, when there is no other time;
 * - `hour`: a bare number, which is an hour only beside a day;
 * - `suffix`: only straight after a time of day.
 */
export type Trust = "sure" | "doubtful" | "edge" | "hour" | "suffix";

type Read = (...groups: (string | undefined)[]) => When | undefined;
export type Rule = { trust: Trust; source: string; read: Read };

const rule = (trust: Trust, source: string, read: Read): Rule => ({ trust, source, read });
const raw = String.raw;

const CLEAR_WEEKDAY = "(?:mon|tues|wednes|thurs|fri|satur|sun)day|tues?|thu(?:rs?)?|fri";
const WEEKDAY = `(?:${CLEAR_WEEKDAY}|mon|weds?|sat|sun)`;
const weekdayList = (day: string): string =>
  `${day}(?:(?:,? and |, ?| ?[&/-] ?| to | )${day}){0,6}`;
const WEEKDAYS = weekdayList(`${WEEKDAY}s?`);
const MONTH = `(${MONTH_NAMES.join("|").toLowerCase()}|jan|feb|mar|apr|jun|jul|aug|sept?|oct|nov|dec)`;
const ORDINAL = "(?:st|nd|rd|th)";
const YEAR = raw`(?:,? ((?:19|20|21)\d\d))?`;
const NOT_CLOCK = raw`(?! ?[ap]\.?m\b)`;
const DAY_MONTH = raw`(?:the )?(\d\d?)${ORDINAL}?(?: of |\.? ?|-)${MONTH}`;
const MONTH_DAY = raw`${MONTH}\.? (?:the )?(\d\d?)${ORDINAL}?${NOT_CLOCK}`;
const PART = "(morning|afternoon|evening|night)";
const AT = "(?:(?:at|by) (?:about |around )?|around |@ ?)";
const ON = "(?:(?:on|by) )?";
const IN = "(?:in|after|within) (?:about |another )?";
const EVERY = "(?:every|each) ";
const HOUR = raw`(\d\d?|${HOUR_WORD})`;
const CRON_FIELD = raw`(?:[\d*?,/#-]|l\b|\b(?:sun|mon|tue|wed|thu|fri|sat|jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)\b){1,170}`;
const NTH = ["first", "second", "third", "fourth"];

function indexIn(names: string[], typed: string): number {
  return names.findIndex((name) => name.toLowerCase().startsWith(typed.slice(0, 3))) + 1;
}

function weekdaysOf(typed = ""): number[] {
  const days = new Set<number>();
  const ranges = typed.matchAll(new RegExp(`(${WEEKDAY})s?(?:(?: ?- ?| to )(${WEEKDAY}))?`, "g"));
  for (const [, first = "", last = first] of ranges) {
    const [from, to] = [indexIn(WEEKDAY_NAMES, first), indexIn(WEEKDAY_NAMES, last)];
    for (let step = 0; step <= (to - from + 7) % 7; step++) days.add(((from + step - 1) % 7) + 1);
  }
  return [...days].toSorted((a, b) => a - b);
}

function partOf(typed?: string): { part?: DayPart } {
  const part = (["morning", "afternoon", "evening", "night"] as const).find((p) => p === typed);
  return part ? { part } : {};
}

/** `half` is "a" or "p", or "24" where the way of writing rules out a 12-hour clock. */
function clock(typedHour = "", minutes = "0", seconds = "0", half?: string): When {
  const [hour, minute, second] = [numberOf(typedHour), Number(minutes), Number(seconds)];
  const twelve = half === "a" || half === "p";
  const tooLate = hour * 60 + minute > 24 * 60 || (half === "a" && hour > 12);
  if (tooLate || minute > 59 || second > 59) return { problem: PROBLEMS.noSuchClock };
  const eitherHalf = !half && hour <= 12 && !typedHour.startsWith("0");
  const fullHour = twelve && hour <= 12 ? (hour % 12) + (half === "p" ? 12 : 0) : hour;
  return { clock: { hour: fullHour, minute, second, eitherHalf } };
}

function date(day = "", month = "", year?: string): When {
  const number = /^\d/.test(month) ? Number(month) : indexIn(MONTH_NAMES, month);
  if (number < 1) return { problem: PROBLEMS.noSuchDate };
  const fullYear = year?.length === 2 ? `20${year}` : year;
  return { date: { day: Number(day), month: number, ...(year && { year: Number(fullYear) }) } };
}

function numericDate(first = "", second = "", year?: string): When {
  const [a, b] = [Number(first), Number(second)];
  if (a > 12 || a === b) return date(first, second, year);
  if (b > 12 || a * b === 0) return date(second, first, year);
  const [one, other] = [`${a} ${MONTH_NAMES[b - 1]}`, `${b} ${MONTH_NAMES[a - 1]}`];
  return { problem: `That date is ambiguous. Name the month: "${one}" or "${other}".` };
}

function zone(typed = ""): When | undefined {
  const named = zoneNamed(typed);
  if (named) return { zone: named };
  if (!AMBIGUOUS_ZONES.includes(typed) && !typed.includes("/")) return undefined;
  return { problem: 'That time zone is ambiguous or unknown. Name one like "3pm Europe/London".' };
}

function repeat(every: number, unit = ""): When {
  return { repeat: { every, unit: unitOf(unit) } };
}

const DELAYS = [
  rule("sure", `${IN}(${DURATION})(?: from now|'? time)?`, (d = "") => ({ delay: delayOf(d) })),
  rule("sure", `(${DURATION}) (?:from now|later)`, (d = "") => ({ delay: delayOf(d) })),
  rule("edge", raw`\+?(${DURATION})`, (d = "") => ({ delay: delayOf(d) })),
  rule("sure", raw`${IN}(\d\d?)[h:]([0-5]\d)`, (h, m) => ({ delay: delayOf(`${h}h${m}m`) })),
  rule("sure", `${IN}a fortnight`, () => ({ delay: delayOf("2w") })),
  rule("sure", "next (week|month|year)", (unit) => ({ delay: delayOf(`1 ${unit}`) })),
  rule("sure", `${DURATION} ago|in -${DURATION}|yesterday|last (?:night|week|${WEEKDAY})`, () => ({
    problem: PROBLEMS.past,
  })),
];

const DAYS = [
  rule("sure", "(?:later )?today", () => ({ daysAhead: 0 })),
  rule("sure", "tonight|tonite", () => ({ daysAhead: 0, part: "night" })),
  rule("sure", `this ${PART}`, (part) => ({ daysAhead: 0, ...partOf(part) })),
  rule("sure", "(?:by )?(?:tomm?orr?ow|tmrw?|tmw)", () => ({ daysAhead: 1 })),
  rule("sure", "(?:the )?day after tomorrow", () => ({ daysAhead: 2 })),
  rule("sure", `(?:on|by|this|this coming) (${weekdayList(WEEKDAY)})`, (days) => ({
    weekdays: weekdaysOf(days),
  })),
  rule("sure", `(${CLEAR_WEEKDAY})`, (day) => ({ weekdays: weekdaysOf(day) })),
  rule("doubtful", `(${weekdayList(WEEKDAY)})(?! (?:cream|screen|block|hat|nav))`, (days) => ({
    weekdays: weekdaysOf(days),
  })),
  rule("sure", `${ON}next (${WEEKDAY})`, (day) => ({ weekdays: weekdaysOf(day), notToday: true })),
  rule("sure", "(?:this|(?:at|on) the) weekend", () => ({ weekdays: [6] })),
  rule("sure", `${ON}${DAY_MONTH}${YEAR}`, date),
  rule("sure", `${ON}${MONTH_DAY}${YEAR}`, (month, day, year) => date(day, month, year)),
  rule("sure", raw`${ON}(\d{4})[-/.](\d\d?)[-/.](\d\d?)`, (y, m, d) => date(d, m, y)),
  rule("sure", raw`${ON}(\d\d?)[-/.](\d\d?)[-/.](\d{4}|(?<=/)\d\d)`, numericDate),
  rule("sure", raw`on (\d\d?)[/.](\d\d?)`, numericDate),
  rule("doubtful", raw`(\d\d?)/(\d\d?)`, numericDate),
  rule("sure", raw`(?:on|by) (?:the )?(\d\d?)${ORDINAL}(?! (?:floor|street|st|ave))`, (day) => ({
    date: { day: Number(day) },
  })),
  rule("doubtful", raw`(?:the )?(\d\d?)${ORDINAL}`, (day) => ({ date: { day: Number(day) } })),
  rule("doubtful", "(?:on )?(?:the )?(first|last)(?: day)?", (which) => ({
    date: { day: which === "last" ? 31 : 1 },
  })),
];

const CLOCKS = [
  rule("sure", raw`${AT}?${HOUR}(?:[:.]?(\d\d)(?::(\d\d))?)? ?([ap])(?:\.m\.?|m)`, clock),
  rule("sure", raw`${AT}?(\d\d?):(\d\d)(?::(\d\d))?(?: ?h(?:rs)?)?`, clock),
  rule("sure", raw`${AT}?(\d\d?)h(\d\d)`, (h, m) => clock(h, m, "0", "24")),
  rule("sure", raw`${AT}(\d\d?)(?:h|(\d\d))`, (h, m) => clock(h, m, "0", "24")),
  rule("sure", raw`${AT}${HOUR}(?:\.(\d\d))?`, clock),
  rule("sure", `${AT}?${HOUR} ?o['’]?clock`, clock),
  rule("sure", raw`${AT}?half past ${HOUR}(?: ?([ap])m)?`, (h, half) => clock(h, "30", "0", half)),
  rule("sure", `${AT}?(?:a )?quarter (past|to) ${HOUR}(?: ?([ap])m)?`, (side, h = "", half) => {
    const { clock: hour, problem } = clock(h, "15", "0", half);
    if (!hour) return { problem };
    return { clock: side === "to" ? { ...hour, hour: (hour.hour + 23) % 24, minute: 45 } : hour };
  }),
  rule("sure", `${AT}?(?:12 )?(?:noon|midday)`, () => clock("12", "0", "0", "p")),
  rule("sure", `${AT}?(?:12 )?midnight`, () => clock("24")),
  rule("sure", `(?:in the|at) ${PART}`, partOf),
  rule("doubtful", PART, partOf),
  rule("doubtful", raw`(\d\d?)\.(\d\d)`, clock),
  rule("hour", raw`([01]?\d|2[0-3])(h)?`, (h, mark) => clock(h, "0", "0", mark && "24")),
  rule("suffix", raw`(?:and|or|to|-) ?(\d\d?)(?::\d\d)?(?: ?[ap]m)?`, () => ({
    problem: PROBLEMS.conflict,
  })),
  rule(
    "sure",
    raw`(?:at |on )?(\d{4})-(\d\d)-(\d\d)(?:t| )(\d\d):(\d\d)(?::(\d\d)(?:\.\d{1,9})?)?(z|[+-]\d\d(?::?\d\d)?)?`,
    (y, m, d, hour, minute, second, offset) => ({
      ...date(d, m, y),
      ...clock(hour, minute, second, "24"),
      ...(offset && (zone(offset) ?? { problem: PROBLEMS.noSuchClock })),
    }),
  ),
];

const ZONES = [
  rule("suffix", raw`\(?((?:utc|gmt) ?[+-] ?\d\d?(?::?\d\d)?|[+-]\d\d:\d\d)\)?`, zone),
  rule("suffix", raw`\(?([ecp]t|[a-z]{1,3}[sd]t|[a-z]{2}t|utc|msk)\)?`, zone),
  rule(
    "suffix",
    raw`(?:in )?\(?((?:africa|america|asia|atlantic|australia|europe|indian|pacific|us|etc)/[\w/+-]{2,30})\)?`,
    zone,
  ),
  rule("suffix", raw`\(?(\p{L}{2,15}(?: \p{L}{2,15}){0,2}?) time\)?`, zone),
];

const REPEATS = [
  rule("sure", `(?:of )?(?:${EVERY}|once an? )(${UNIT})`, (unit) => repeat(1, unit)),
  rule("sure", `${EVERY}(?:other|second|2nd) (${UNIT})`, (unit) => repeat(2, unit)),
  rule("sure", `${EVERY}(half hour|${DURATION})`, (duration = "") => {
    const { months, days, ms } = delayOf(duration);
    if ([months, days, ms].filter(Boolean).length !== 1) return { problem: PROBLEMS.oddRepeat };
    if (months) return months % 12 ? repeat(months, "month") : repeat(months / 12, "year");
    if (days) return days % 7 ? repeat(days, "day") : repeat(days / 7, "week");
    const seconds = ms / 1000;
    if (seconds % 60) return repeat(seconds, "second");
    return seconds % 3600 ? repeat(seconds / 60, "minute") : repeat(seconds / 3600, "hour");
  }),
  rule("sure", "(hour|week|month|year)ly", (unit) => repeat(1, unit)),
  rule("sure", "daily|everyday", () => repeat(1, "day")),
  rule("sure", "bi-?(?:weekly|monthly)", () => ({ problem: PROBLEMS.oddRepeat })),
  rule("sure", "annually", () => repeat(1, "year")),
  rule("sure", `fortnightly|${EVERY}fortnight`, () => repeat(2, "week")),
  rule("sure", `${EVERY}${PART}`, (part) => ({ ...repeat(1, "day"), ...partOf(part) })),
  rule(
    "sure",
    `(?:${EVERY}|on )?(?:(?:week|work|working |business )day|(weekend))(?:s|(?<=${EVERY}[a-z ]{7,12}))`,
    (end) => ({
      ...repeat(1, "week"),
      weekdays: end ? [6, 7] : [1, 2, 3, 4, 5],
    }),
  ),
  rule(
    "sure",
    `(?:${EVERY}(other |second )?|(?:on )?(?=[a-z]{3,6}days))(${WEEKDAYS})`,
    (other, days) => ({
      ...repeat(other ? 2 : 1, "week"),
      weekdays: weekdaysOf(days),
    }),
  ),
  rule("sure", `${EVERY}${DAY_MONTH}`, (d, m) => ({ ...repeat(1, "year"), ...date(d, m) })),
  rule("sure", `${EVERY}${MONTH_DAY}`, (m, d) => ({ ...repeat(1, "year"), ...date(d, m) })),
  rule("sure", raw`${EVERY}(\d\d?)${ORDINAL}(?: of the month)?`, (day) => ({
    ...repeat(1, "month"),
    date: { day: Number(day) },
  })),
  rule(
    "sure",
    `(?:${EVERY}|(?:on )?the )?(${NTH.join("|")}|[1-4]${ORDINAL}|last) (${WEEKDAY}) of (?:the|every|each) month`,
    (nth = "", day) => ({
      ...repeat(1, "month"),
      weekdays: weekdaysOf(day),
      nth: nth === "last" ? "#L" : `#${NTH.indexOf(nth) + 1 || nth[0]}`,
    }),
  ),
  rule("doubtful", "(?:starting|beginning)(?: from)?|from", () => ({ starting: true })),
  rule(
    "sure",
    `cron:? ["'\`]?(${CRON_FIELD}(?: ${CRON_FIELD}){4})["'\`]?(?! [*?])`,
    (cron = "") => ({
      cron: cron.toUpperCase(),
    }),
  ),
  rule("sure", raw`cron:? [\d*@]\S{0,170}`, () => ({ problem: PROBLEMS.badCron })),
];

/** Of two matches at one place the longer wins, and of two as long the earlier here. */
export const RULES = [...CLOCKS, ...DELAYS, ...DAYS, ...REPEATS, ...ZONES];
