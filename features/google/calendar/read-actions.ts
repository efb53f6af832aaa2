import * as z from "zod";
import { Refusal } from "../../../core/refusal.ts";
import { DAY, MINUTE } from "../../../core/time/wait.ts";
import { Account, action, Address, can, line, listing, Which } from "../account.ts";
import {
  answerTo,
  CALENDAR_TOOLS,
  type CalendarEvent,
  eventsIn,
  guestsOf,
  PRIMARY,
  shownCalendars,
} from "./events.ts";
import { bounds, describeSpan, freeSpans, rangeOf, type Span, When } from "./times.ts";

const MAX_FREE_DAYS = 60;

const Range = {
  from: When.describe("In their local time: 2027-03-15 or 2027-03-15T09:00."),
  to: When.optional().describe("A date counts whole. By default, the end of that day."),
};
const Clock = z.string().regex(/^([01]\d|2[0-3]):[0-5]\d$/, "Give a time as 09:00.");

type FreeBusy = Record<string, { busy?: { start: string; end: string }[]; errors?: object[] }>;

function viewOf(event: CalendarEvent, zone: string, hasSeveral: boolean): object {
  const guests = guestsOf(event);
  const more = guests.length > 10 ? [`and ${guests.length - 10} more`] : [];
  return {
    when: describeSpan(event.span, zone),
    title: event.title,
    where: event.location?.slice(0, 200),
    link: event.hangoutLink,
    notes: event.description?.slice(0, 300),
    guests: guests.length > 0 ? [...guests.slice(0, 10), ...more] : undefined,
    theirAnswer: answerTo(event),
    id: event.id,
    seriesId: event.recurringEventId,
    calendar: event.calendar === PRIMARY ? undefined : event.calendar,
    account: hasSeveral ? event.account : undefined,
  };
}

/** The account's own calendars and those of `people`, each with when it is busy or an error. */
async function freeBusyOf(account: Account, range: Span, people: string[]): Promise<FreeBusy> {
  const { items } = await shownCalendars(account);
  const own = items.filter(({ accessRole }) => accessRole === "owner").map(({ id }) => id);
  const ids = [...own, ...people];
  const { calendars = {} } = await account.json<{ calendars?: FreeBusy }>({
    api: "calendar",
    method: "POST",
    path: "freeBusy",
    json: { ...bounds(range), items: ids.map((id) => ({ id })) },
    repeat: "reads",
  });
  return Object.fromEntries(ids.map((id) => [id, calendars[id] ?? { errors: [] }]));
}

export const calendarReadActions = [
  action({
    name: "calendar_list",
    description: "List the events in their calendars.",
    input: z.strictObject({ ...Range, words: line(200).optional(), account: Which }),
    allowed: can("calendar-read"),
    effect: () => "read",
    idempotent: true,
    async run({ from, to, words, account: named }, call) {
      const zone = call.actor.person.timezone;
      const range = rangeOf(from, to, zone);
      const accounts = await Account.all(call, "calendar-read", named);
      const shown = await Promise.all(accounts.map(shownCalendars));
      const places = accounts.flatMap((account, index) =>
        (shown[index]?.items ?? []).map(({ id }) => ({ account, calendar: id, zone })),
      );
      const { items, isCut } = await eventsIn(places, range, words);
      const views = items.map((event) => viewOf(event, zone, accounts.length > 1));
      const others = shown.flatMap((it) => it.items).filter(({ id }) => id !== PRIMARY);
      const names = Object.fromEntries(others.map(({ id, summary }) => [id, summary]));
      const events = listing({ items: views, isCut: isCut || shown.some((it) => it.isCut) });
      return others.length > 0 ? `${events}\nOther calendars: ${JSON.stringify(names)}` : events;
    },
    isOutside: () => true,
    tool: CALENDAR_TOOLS,
  }),
  action({
    name: "calendar_free",
    description: "Find when they are free.",
    input: z.strictObject({
      ...Range,
      minutes: z.number().int().min(5).max(1440).default(30),
      opens: Clock.default("09:00"),
      closes: Clock.default("18:00"),
      people: z.array(Address).max(20).optional().describe("Others who must be free too."),
      account: Which,
    }),
    allowed: can("calendar-read"),
    effect: () => "read",
    idempotent: true,
    async run({ from, to, minutes, opens, closes, people = [], account }, call) {
      const zone = call.actor.person.timezone;
      const range = rangeOf(from, to, zone);
      if (range.end - range.start > (MAX_FREE_DAYS + 1) * DAY) {
        throw new Refusal("too_large", `Look at ${MAX_FREE_DAYS} days at most.`);
      }
      const accounts = await Account.all(call, "calendar-read", account);
      const answers = await Promise.all(accounts.map((it) => freeBusyOf(it, range, people)));
      const entries = answers.flatMap((answer) => Object.entries(answer));
      const busy = entries
        .flatMap(([, it]) => it.busy ?? [])
        .map(({ start, end }) => ({ start: Date.parse(start), end: Date.parse(end) }));
      const isSeen = (id: string): boolean =>
        people.includes(id) && answers.some((answer) => !answer[id]?.errors);
      const unseen = new Set(entries.flatMap(([id, it]) => (it.errors && !isSeen(id) ? id : [])));
      const ahead = {
        ...range,
        start: Math.max(range.start, Math.ceil(call.at / MINUTE) * MINUTE),
      };
      const free = freeSpans(ahead, busy, { opens, closes, least: minutes * MINUTE, zone });
      return [
        ...(unseen.size > 0 ? [`Not visible, and so not counted: ${[...unseen].join(", ")}`] : []),
        free.map((span) => describeSpan(span, zone)).join("\n") || "No free time that long.",
      ].join("\n");
    },
    isOutside: () => true,
    tool: CALENDAR_TOOLS,
  }),
];
