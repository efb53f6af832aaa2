/** Between a person's wall clock and Calendar's times, in which an all-day event ends the day after. */
import * as z from "zod";
import { Refusal } from "../../../core/refusal.ts";
import { clockText, MONTH_NAMES, WEEKDAY_NAMES } from "../../../core/time/names.ts";
import { HOUR } from "../../../core/time/wait.ts";
import { inZone, momentOf, unlessOutOfRange } from "../../../core/time/zone.ts";

const DATE = /^\d{4}-\d\d-\d\d$/;
const DATE_TIME = /^\d{4}-\d\d-\d\d[T ]\d\d:\d\d(?::\d\d(?:\.\d+)?)?(Z|[+-]\d\d:\d\d)?$/;

/** From `start` up to but not including `end`. */
export interface Span {
  start: number;
  end: number;
  isAllDay?: boolean;
}

export interface EventTime {
  date?: string | null;
  dateTime?: string | null;
  timeZone?: string | null;
}

export const Day = z
  .string()
  .refine((typed) => DATE.test(typed) && isReal(typed), "Give a date as 2027-03-15.");
export const When = z.string().refine(isReal, "Give 2027-03-15T09:00, or a date as 2027-03-15.");

function isReal(typed: string): boolean {
  const isShaped = DATE.test(typed) || DATE_TIME.test(typed);
  return isShaped && unlessOutOfRange(() => startOf(typed, "UTC")) !== undefined;
}

export function startOf(typed: string, zone: string): number {
  if (DATE_TIME.exec(typed)?.[1]) return Temporal.Instant.from(typed).epochMilliseconds;
  return momentOf(Temporal.PlainDateTime.from(typed), zone);
}

/** A date stands for all of that day. */
export function endOf(typed: string, zone: string): number {
  return startOf(DATE.test(typed) ? daysAfter(typed, 1) : typed, zone);
}

function daysAfter(date: string, days: number): string {
  return Temporal.PlainDate.from(date).add({ days }).toString();
}

/** The stretch to look at: by default to the end of the day on which it begins. */
export function rangeOf(from: string, to: string | undefined, zone: string): Span {
  return ordered({ start: startOf(from, zone), end: endOf(to ?? from.slice(0, 10), zone) });
}

/** An event's time. Without an end it lasts as long as it did `before`, or an hour, or the day. */
export function spanOf(start: string, end: string | undefined, zone: string, before?: Span): Span {
  const isAllDay = DATE.test(start);
  if (end !== undefined && DATE.test(end) !== isAllDay) {
    throw new Refusal("invalid", "Give two dates for an all-day event, or else two times.");
  }
  const from = startOf(start, zone);
  if (end !== undefined) return ordered({ start: from, end: endOf(end, zone), isAllDay });
  const kept = Boolean(before?.isAllDay) === isAllDay ? before : undefined;
  if (!isAllDay) return { start: from, end: from + (kept ? kept.end - kept.start : HOUR) };
  const days = kept ? dayOf(kept.start, zone).until(dayOf(kept.end, zone)).days : 1;
  return { start: from, end: startOf(daysAfter(start, days), zone), isAllDay };
}

function ordered(span: Span): Span {
  if (span.end > span.start) return span;
  throw new Refusal("invalid", "The end must come after the start.");
}

function dayOf(at: number, zone: string): Temporal.PlainDate {
  return inZone(at, zone).toPlainDate();
}

export function toGoogle(span: Span, zone: string): { start: EventTime; end: EventTime } {
  // Google takes only named zones. The nulls let a change turn one kind of event into the other.
  const timeZone = /^[+-]/.test(zone) ? "UTC" : zone;
  const time = (at: number): EventTime =>
    span.isAllDay
      ? { date: dayOf(at, zone).toString(), dateTime: null }
      : { date: null, dateTime: inZone(at, zone).toString({ timeZoneName: "never" }), timeZone };
  return { start: time(span.start), end: time(span.end) };
}

export function fromGoogle(
  { start, end }: { start: EventTime; end: EventTime },
  zone: string,
): Span {
  const at = ({ date, dateTime }: EventTime): number =>
    dateTime ? Date.parse(dateTime) : startOf(date ?? "", zone);
  return { start: at(start), end: at(end), isAllDay: !start.dateTime };
}

export function bounds({ start, end }: Span): { timeMin: string; timeMax: string } {
  return { timeMin: new Date(start).toISOString(), timeMax: new Date(end).toISOString() };
}

export function overlap(one: Span, other: Span): boolean {
  return one.start < other.end && other.start < one.end;
}

/** "Tue 8 Jan 2030, 15:00–16:00", whenever it is read. */
export function describeSpan({ start, end, isAllDay }: Span, zone: string): string {
  const day = (at: number): string => {
    const { dayOfWeek, day: date, month, year } = inZone(at, zone);
    return `${WEEKDAY_NAMES[dayOfWeek - 1]?.slice(0, 3)} ${date} ${MONTH_NAMES[month - 1]?.slice(0, 3)} ${year}`;
  };
  const clock = (at: number): string => clockText(inZone(at, zone));
  if (isAllDay) return `${[...new Set([day(start), day(end - 1)])].join(" to ")}, all day`;
  const until = day(start) === day(end) ? `–${clock(end)}` : ` to ${day(end)}, ${clock(end)}`;
  return `${day(start)}, ${clock(start)}${until}`;
}

/** The stretches of `range`, within each day's hours, that are at least `least` long and not busy. */
export function freeSpans(
  range: Span,
  busy: Span[],
  { opens, closes, least, zone }: { opens: string; closes: string; least: number; zone: string },
): Span[] {
  const sorted = busy.toSorted((one, other) => one.start - other.start);
  const free: Span[] = [];
  let date = dayOf(range.start, zone).toString();
  for (; startOf(date, zone) < range.end; date = daysAfter(date, 1)) {
    let start = Math.max(startOf(`${date}T${opens}`, zone), range.start);
    const end = Math.min(startOf(`${date}T${closes}`, zone), range.end);
    for (const taken of sorted.filter((it) => overlap(it, { start, end }))) {
      free.push({ start, end: taken.start });
      start = Math.max(start, taken.end);
    }
    free.push({ start, end });
  }
  return free.filter(({ start, end }) => end - start >= least);
}
