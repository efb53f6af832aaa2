import { Refusal } from "../../../core/refusal.ts";
import { type Account, fewAtOnce, type Listed } from "../account.ts";
import { path } from "../endpoints.ts";
import { bounds, describeSpan, type EventTime, fromGoogle, type Span } from "./times.ts";

const MAX_EVENTS = 250;
const MAX_CALENDARS = 10;

export const PRIMARY = "primary";
export const CALENDAR_TOOLS = {
  name: "calendar",
  summary: "their Google Calendar: events, free time, invitations.",
};

export interface Attendee {
  email: string;
  responseStatus?: string;
  self?: boolean;
  organizer?: boolean;
}

/** The fields of Google's resource that are used. */
export interface Resource {
  id: string;
  iCalUID?: string;
  etag?: string;
  status?: string;
  summary?: string;
  description?: string;
  location?: string;
  hangoutLink?: string;
  start: EventTime;
  end: EventTime;
  transparency?: string;
  eventType?: string;
  recurrence?: string[];
  recurringEventId?: string;
  organizer?: { email?: string; self?: boolean };
  attendees?: Attendee[];
}

export interface CalendarEvent extends Resource {
  span: Span;
  title: string;
  account: string;
  calendar: string;
}

export interface Calendar {
  id: string;
  summary?: string;
  primary?: boolean;
  selected?: boolean;
  accessRole?: string;
}

/** One calendar of one account, read in its owner's zone. */
export interface Place {
  account: Account;
  calendar: string;
  zone: string;
}

function eventOf(resource: Resource, { account, calendar, zone }: Place): CalendarEvent {
  const title = resource.summary?.replace(/\s+/g, " ").slice(0, 200).toWellFormed() || "(no title)";
  return { ...resource, span: fromGoogle(resource, zone), title, account: account.email, calendar };
}

/** The calendars that the person has ticked in Google Calendar, the main one first. */
export async function shownCalendars(account: Account): Promise<Listed<Calendar>> {
  const request = { api: "calendar", path: "users/me/calendarList" } as const;
  const { items, isCut } = await account.list<Calendar>(request, "items", 500);
  const shown = [
    ...items.filter(({ primary }) => primary).map((it) => ({ ...it, id: PRIMARY })),
    ...items.filter(({ primary, selected }) => selected && !primary),
  ];
  return { items: shown.slice(0, MAX_CALENDARS), isCut: isCut || shown.length > MAX_CALENDARS };
}

/** Soonest first, with repeats spelled out. An event that is in two of the places comes once. */
export async function eventsIn(
  places: Place[],
  range: Span,
  words?: string,
): Promise<Listed<CalendarEvent>> {
  const events = new Map<string, CalendarEvent>();
  let isCut = false;
  const query = { ...bounds(range), singleEvents: true, orderBy: "startTime", q: words };
  const read = async (place: Place): Promise<CalendarEvent[]> => {
    const where = path`calendars/${place.calendar}/events`;
    const page = { ...query, maxResults: MAX_EVENTS, timeZone: "UTC" };
    const request = { api: "calendar", path: where, query: page } as const;
    const listed = await place.account.list<Resource>(request, "items", MAX_EVENTS);
    isCut ||= listed.isCut;
    return listed.items.filter(isAppointment).map((it) => eventOf(it, place));
  };
  for (const event of (await fewAtOnce(places, read)).flat()) {
    if (!events.has(identityOf(event))) events.set(identityOf(event), event);
  }
  // Google draws the days of all-day events in the calendar's zone, which may not be the person's.
  const items = [...events.values()]
    .filter(({ span }) => span.start < range.end && (span.end > range.start || !span.isAllDay))
    .toSorted((one, other) => one.span.start - other.span.start);
  return { items, isCut };
}

/** The same in every calendar that holds the event, and new when the event is moved. */
export function identityOf({ iCalUID, id, span }: CalendarEvent): string {
  return `${iCalUID ?? id}/${span.start}`;
}

function isAppointment({ status, eventType }: Resource): boolean {
  return status !== "cancelled" && eventType !== "workingLocation";
}

export async function eventAt(place: Place, id: string): Promise<CalendarEvent> {
  const where = path`calendars/${place.calendar}/events/${id}`;
  const resource = await place.account.json<Resource>({ api: "calendar", path: where });
  if (resource.status === "cancelled") throw new Refusal("gone", "That event has been deleted.");
  return eventOf(resource, place);
}

export function answerTo({ attendees }: Resource): string | undefined {
  return attendees?.find(({ self }) => self)?.responseStatus;
}

export function isAttended(event: CalendarEvent): boolean {
  return !event.span.isAllDay && answerTo(event) !== "declined";
}

export function takesTime(event: CalendarEvent): boolean {
  return isAttended(event) && event.transparency !== "transparent";
}

export function guestsOf({ attendees = [] }: Resource): string[] {
  return attendees.filter(({ self }) => !self).map(({ email }) => email);
}

/** "“Dentist” (Tue 8 Jan 2030, 15:00–16:00)" */
export function nameOf({ title, span, recurrence }: CalendarEvent, zone: string): string {
  return `“${title}” (${recurrence ? "every occurrence, from " : ""}${describeSpan(span, zone)})`;
}
