import * as z from "zod";
import { text } from "../../../core/action/inputs.ts";
import { type Actor, granted } from "../../../core/policy/actor.ts";
import { isRefusal, Refusal } from "../../../core/refusal.ts";
import { literal } from "../../../core/reply/literal.ts";
import { keyedHash } from "../../accounts/keyed.ts";
import { PRIVATE_CALENDAR } from "../abilities.ts";
import {
  Account,
  action,
  Addresses,
  type Caller,
  can,
  Id,
  labelled,
  line,
  Which,
} from "../account.ts";
import { path } from "../endpoints.ts";
import {
  type Calendar,
  CALENDAR_TOOLS,
  type CalendarEvent,
  eventAt,
  eventsIn,
  guestsOf,
  nameOf,
  type Place,
  PRIMARY,
  takesTime,
} from "./events.ts";
import { describeSpan, overlap, type Span, spanOf, toGoogle, When } from "./times.ts";

const Where = { calendar: Id.optional().describe("If not their main one."), account: Which };
const Details = { location: line(500, 0).optional(), notes: text(4000, 0).optional() };
const Start = When.describe("Their local time, 2027-03-15T09:00, or for all day 2027-03-15.");
const End = When.optional().describe("For all day, the last day.");

const NewEvent = z.strictObject({
  title: line(200),
  start: Start,
  end: End,
  ...Details,
  guests: Addresses.optional(),
  repeat: z.enum(["daily", "weekly", "monthly", "yearly"]).optional(),
  ...Where,
});
type NewEvent = z.infer<typeof NewEvent>;

const Change = z
  .strictObject({
    id: Id.describe("Its seriesId changes every occurrence."),
    title: line(200).optional(),
    start: Start.optional(),
    end: End,
    ...Details,
    invite: Addresses.optional(),
    uninvite: Addresses.optional(),
    ...Where,
  })
  .refine(({ start, end }) => start ?? !end, "Give the start as well as the end.")
  .refine(
    (input) => Object.keys(input).some((it) => it !== "id" && !(it in Where)),
    "Say what to change.",
  );
type Change = z.infer<typeof Change>;

const VERBS = { accepted: "Accept", declined: "Decline", tentative: "Answer maybe to" };

async function placeOf(
  { calendar = PRIMARY, account }: { calendar?: string; account?: string },
  call: Caller,
): Promise<Place> {
  const zone = call.actor.person.timezone;
  return { account: await Account.one(call, "calendar-write", account), calendar, zone };
}

/** A calendar's name is someone's own choice, so its id is shown too. */
async function placeName({ account, calendar }: Place): Promise<string> {
  if (calendar === PRIMARY) return account.email;
  const where = path`users/me/calendarList/${calendar}`;
  const { summary } = await account.json<Calendar>({ api: "calendar", path: where });
  return `${summary} (${calendar}), as ${account.email}`;
}

/** A line for each event that `span` would run into, here or in any of their main calendars. */
async function overlaps(call: Caller, place: Place, span: Span, ownId?: string): Promise<string[]> {
  if (span.isAllDay) return [];
  const accounts = await Account.all(call, "calendar-read");
  const mains = accounts.map((account) => ({ ...place, account, calendar: PRIMARY }));
  const { items } = await eventsIn(place.calendar === PRIMARY ? mains : [...mains, place], span);
  return items
    .filter((it) => ![it.id, it.recurringEventId ?? it.id].includes(ownId ?? ""))
    .filter((it) => takesTime(it) && overlap(it.span, span))
    .slice(0, 5)
    .map((it) => `⚠ It overlaps ${nameOf(it, place.zone)}.`);
}

function previewOf(lines: string[], warnings: string[]): string {
  return [literal(lines.join("\n")), ...warnings.map(literal)].join("\n\n");
}

function staysPrivate({ guests = [], calendar = PRIMARY }: NewEvent, actor: Actor): boolean {
  return guests.length === 0 && calendar === PRIMARY && granted(PRIVATE_CALENDAR)(actor);
}

async function planChange(
  input: Change,
  call: Caller,
): Promise<{ place: Place; event: CalendarEvent; span?: Span }> {
  const place = await placeOf(input, call);
  const event = await eventAt(place, input.id);
  const { start, end } = input;
  return { place, event, span: start ? spanOf(start, end, place.zone, event.span) : undefined };
}

async function write(place: Place, event: CalendarEvent, json?: object): Promise<void> {
  await place.account.bytes({
    api: "calendar",
    method: json ? "PATCH" : "DELETE",
    path: path`calendars/${place.calendar}/events/${event.id}`,
    query: { sendUpdates: "all" },
    // A list of guests is replaced whole, so it must be the list that was just read.
    headers: event.etag ? { "if-match": event.etag } : undefined,
    json,
  });
}

export const calendarWriteActions = [
  action({
    name: "calendar_create",
    description: "Add an event, by default an hour long. Guests get an invitation.",
    input: NewEvent,
    allowed: can("calendar-write"),
    effect: (input, actor) => (staysPrivate(input, actor) ? "lasting" : "consequential"),
    idempotent: true,
    async run(input, call) {
      const { title, start, end, location, notes, guests = [], repeat } = input;
      const place = await placeOf(input, call);
      const { account, calendar, zone } = place;
      const span = spanOf(start, end, zone);
      const isPrivate = await call.workspace.google.isCalendarPrivate(call.actor, account.email);
      if (staysPrivate(input, call.actor) && !isPrivate) {
        const problem = "Others may now read that calendar, so adding to it needs approval.";
        throw new Refusal("conflict", `${problem} Ask me again in a new message.`);
      }
      // The id follows from the call, so Google itself turns a repeat away.
      const id = keyedHash(call.config, "event", call.actor.workspace, call.id);
      const warnings = await overlaps(call, place, span, id);
      try {
        await account.bytes({
          api: "calendar",
          method: "POST",
          path: path`calendars/${calendar}/events`,
          query: { sendUpdates: "all" },
          json: {
            id,
            summary: title,
            ...toGoogle(span, zone),
            location,
            description: notes,
            attendees: guests.map((email) => ({ email })),
            recurrence: repeat && [`RRULE:FREQ=${repeat.toUpperCase()}`],
          },
          repeat: "is-harmless",
        });
      } catch (error) {
        if (!isRefusal(error) || error.code !== "conflict") throw error;
      }
      return { added: title, when: describeSpan(span, zone), repeat, invited: guests, warnings };
    },
    async preview(input, call) {
      const { title, start, end, location, notes, guests, repeat } = input;
      const place = await placeOf(input, call);
      const span = spanOf(start, end, place.zone);
      const fields = labelled({
        Calendar: await placeName(place),
        When: `${describeSpan(span, place.zone)} (${place.zone})`,
        Repeats: repeat,
        Where: location,
        "Invitations go to": guests,
        Notes: notes,
      });
      const warnings = await overlaps(call, place, span);
      return previewOf([`Add the event “${title}”`, ...fields], warnings);
    },
    say: ({ added, when, repeat, invited, warnings }) =>
      literal(
        [
          `Added “${added}” to your calendar: ${when}${repeat ? `, and then ${repeat}` : ""}.`,
          ...labelled({ Invited: invited }),
          ...warnings,
        ].join("\n"),
      ),
    isOutside: ({ warnings }) => warnings.length > 0,
    schedules: true,
    tool: CALENDAR_TOOLS,
  }),
  action({
    name: "calendar_change",
    description: "Change an event. A new start alone keeps its length.",
    input: Change,
    allowed: can("calendar-write"),
    effect: () => "consequential",
    idempotent: false,
    async run(input, call) {
      const { title, location, notes, invite = [], uninvite = [] } = input;
      const { place, event, span } = await planChange(input, call);
      const isAmong = (emails: string[], email: string): boolean =>
        emails.some((it) => it.toLowerCase() === email.toLowerCase());
      const kept = (event.attendees ?? []).filter(({ email }) => !isAmong(uninvite, email));
      const present = kept.map(({ email }) => email);
      const added = invite.filter((email) => !isAmong(present, email)).map((email) => ({ email }));
      await write(place, event, {
        summary: title,
        ...(span && toGoogle(span, place.zone)),
        location,
        description: notes,
        attendees: invite.length + uninvite.length > 0 ? [...kept, ...added] : undefined,
      });
      return nameOf(
        { ...event, title: title ?? event.title, span: span ?? event.span },
        place.zone,
      );
    },
    async preview(input, call) {
      const { title, location, notes, invite, uninvite } = input;
      const { place, event, span } = await planChange(input, call);
      const fields = labelled({
        Calendar: await placeName(place),
        "New title": title,
        "New time": span && `${describeSpan(span, place.zone)} (${place.zone})`,
        "New place": location === "" ? "none" : location,
        Invite: invite,
        Uninvite: uninvite,
        "Guests who are told": guestsOf(event),
        "New notes": notes === "" ? "none" : notes,
      });
      const warnings = span ? await overlaps(call, place, span, event.id) : [];
      return previewOf([`Change ${nameOf(event, place.zone)}`, ...fields], warnings);
    },
    say: (name) => literal(`Changed. It is now ${name}.`),
    isOutside: () => true,
    tool: CALENDAR_TOOLS,
  }),
  action({
    name: "calendar_delete",
    description: "Delete an event, or by its seriesId every occurrence.",
    input: z.strictObject({ id: Id, ...Where }),
    allowed: can("calendar-write"),
    effect: () => "consequential",
    idempotent: false,
    async run(input, call) {
      const { place, event } = await planChange(input, call);
      await write(place, event);
      return nameOf(event, place.zone);
    },
    async preview(input, call) {
      const { place, event } = await planChange(input, call);
      const told = event.organizer?.self ? guestsOf(event) : event.organizer?.email;
      const fields = labelled({ Calendar: await placeName(place), "Who is told": told });
      return literal([`Delete ${nameOf(event, place.zone)}`, ...fields].join("\n"));
    },
    say: (name) => literal(`Deleted ${name}.`),
    isOutside: () => true,
    tool: CALENDAR_TOOLS,
  }),
  action({
    name: "calendar_answer",
    description: "Answer an invitation.",
    input: z.strictObject({
      id: Id,
      answer: z.enum(["accepted", "declined", "tentative"]),
      account: Which,
    }),
    allowed: can("calendar-write"),
    effect: () => "consequential",
    idempotent: false,
    async run(input, call) {
      const { place, event } = await planChange(input, call);
      const attendee = { email: invitee(event), responseStatus: input.answer };
      await write(place, event, { attendeesOmitted: true, attendees: [attendee] });
      return { answer: input.answer, event: nameOf(event, place.zone) };
    },
    async preview(input, call) {
      const { place, event, span = event.span } = await planChange(input, call);
      const fields = labelled({ As: invitee(event), "Who is told": event.organizer?.email });
      const warnings =
        input.answer === "declined" ? [] : await overlaps(call, place, span, event.id);
      const heading = `${VERBS[input.answer]} the invitation to ${nameOf(event, place.zone)}`;
      return previewOf([heading, ...fields], warnings);
    },
    say: ({ answer, event }) => literal(`Your answer to ${event} is now: ${answer}.`),
    isOutside: () => true,
    tool: CALENDAR_TOOLS,
  }),
];

function invitee({ attendees }: CalendarEvent): string {
  const own = attendees?.find(({ self }) => self);
  if (!own) throw new Refusal("invalid", "That event is not an invitation to this account.");
  return own.email;
}
