import { foldTyped } from "./fold-typed.ts";
import { clockText } from "./names.ts";
import { inZone, momentOf } from "./zone.ts";

/** Minutes of the day. The period crosses midnight when `to` is the smaller. */
export type QuietHours = { from: number; to: number };

const CLOCK = String.raw`(\d{1,2})(?:[:.h]?([0-5]\d)|h)? ?(?:([ap])\.?m\.?)?`;
const RANGE = new RegExp(
  `^(?:from |between )?(.+?)(?: ?(?:-|~|to|until|till|and) ?| (?=\\d))(.+)$`,
);
const ONE_CLOCK = new RegExp(`^${CLOCK}$`);
const LONGEST_RANGE = 60;

export function parseQuiet(typed: string): QuietHours | { problem: string } {
  const words = foldTyped(typed.trim().slice(0, LONGEST_RANGE))
    .replace(/\s+/g, " ")
    .replace("midnight", "0")
    .replace("noon", "12pm");
  const [, first = "", second = ""] = RANGE.exec(words) ?? [];
  const [from, to] = [first, second].map(minuteOfDay);
  if (from === undefined || to === undefined) {
    return { problem: "Quiet hours need a start and an end, such as 22:00-07:00 or 10pm to 7am." };
  }
  if (from === to) {
    return { problem: "Quiet hours must start and end at different times, such as 22:00-07:00." };
  }
  const mayBeLater = to < from || (second.includes("p") && from + 12 * 60 < to);
  if (/^(?:[1-9]|1[0-2])$/.test(first) && mayBeLater) {
    return { problem: `Is ${first} morning or evening? Write it like 22-7 or 10pm to 7am.` };
  }
  return { from, to };
}

function minuteOfDay(typed: string): number | undefined {
  const match = ONE_CLOCK.exec(typed);
  if (!match) return undefined;
  const [hour, minute, half] = [Number(match[1]), Number(match[2] ?? 0), match[3]];
  if (half ? hour < 1 || hour > 12 : hour * 60 + minute > 24 * 60) return undefined;
  return (half ? (hour % 12) + (half === "p" ? 12 : 0) : hour % 24) * 60 + minute;
}

function clockAt(minutes: number): { hour: number; minute: number } {
  return { hour: Math.floor(minutes / 60), minute: minutes % 60 };
}

/** "22:00 to 07:00". */
export function describeQuiet({ from, to }: QuietHours): string {
  return `${clockText(clockAt(from))} to ${clockText(clockAt(to))}`;
}

/** The end of the quiet period that `at` is in, or undefined if it is in none. */
export function quietUntil(at: number, zone: string, { from, to }: QuietHours): number | undefined {
  const today = inZone(at, zone).toPlainDate();
  const moment = (days: number, minutes: number): number =>
    momentOf(today.add({ days }).toPlainDateTime(clockAt(minutes)), zone);
  for (const days of [-1, 0, 1]) {
    const end = moment(to < from ? days + 1 : days, to);
    if (moment(days, from) <= at && at < end) return end;
  }
  return undefined;
}
