import { type Context, Hono } from "hono";
import * as z from "zod";
import { allowing, type Api, ApiError, bodyOf, found, must, nextId, pageOf } from "./rules.ts";
import type { User } from "./user.ts";

const Moment = z.iso.datetime({ offset: true });
const Time = z.strictObject({
  date: z.iso.date().nullish(),
  dateTime: Moment.nullish(),
  timeZone: z
    .string()
    .regex(/^[A-Z]/)
    .nullish(),
});
const Fields = z
  .strictObject({
    id: z.string().regex(/^[0-9a-v]{5,1024}$/),
    summary: z.string(),
    location: z.string(),
    description: z.string(),
    start: Time,
    end: Time,
    recurrence: z.array(z.string().regex(/^RRULE:FREQ=[A-Z]+/)),
    attendees: z.array(z.looseObject({ email: z.email() })),
    attendeesOmitted: z.boolean(),
  })
  .partial();

const at = ({ date, dateTime }: any) => Date.parse(dateTime ?? date);
const reader = (c: Context<Api>) => allowing(c, "calendar", "calendar.readonly");

function calendarOf(user: User, id: string) {
  return found(user.calendars.find((it) => it.id === (id === "primary" ? user.email : id)));
}

/** `timeMin` bounds an event's end, and `timeMax` its start. Both are exclusive. */
function eventsOf(user: User, id: string, { timeMin, timeMax }: Record<string, any>) {
  must(Moment.safeParse(timeMin).success && Moment.safeParse(timeMax).success, "Bad bounds");
  const { id: calendar } = calendarOf(user, id);
  return user.events
    .filter((it) => it.calendar === calendar && it.status !== "cancelled")
    .filter(({ start, end }) => at(end) > Date.parse(timeMin) && at(start) < Date.parse(timeMax))
    .toSorted((one, other) => at(one.start) - at(other.start));
}

function eventOf(user: User, { req }: Context<Api>) {
  const { id: calendar } = calendarOf(user, req.param("calendar")!);
  const event = found(
    user.events.find((it) => it.calendar === calendar && it.id === req.param("id")),
  );
  if (![undefined, event.etag].includes(req.header("if-match"))) {
    throw new ApiError(412, "Precondition Failed", "conditionNotMet");
  }
  return event;
}

function check({ start, end, recurrence }: any) {
  must(start && end, "Missing time");
  for (const time of [start, end]) must(!time.date !== !time.dateTime, "Invalid time");
  must(!start.date === !end.date, "Start and end must both be dates or both be times");
  must(at(end) > at(start), "The specified time range is empty");
  must(!recurrence || start.date || start.timeZone, "Missing time zone definition");
}

function notify(user: User, { req }: Context<Api>, { organizer, attendees = [] }: any) {
  const others = organizer.self ? attendees.filter((it: any) => !it.self) : [organizer];
  if (req.query("sendUpdates") === "all") user.notified.push(...others.map((it: any) => it.email));
}

export const calendar = new Hono<Api>()
  .get("/users/me/calendarList", (c) => {
    const { calendars, email } = reader(c);
    const entries = calendars.map((it) => ({ ...it, primary: it.id === email || undefined }));
    return c.json(pageOf(c, entries, "items"));
  })
  .get("/users/me/calendarList/:id", (c) => c.json(calendarOf(reader(c), c.req.param("id"))))
  .get("/calendars/primary/acl", (c) => c.json({ items: allowing(c, "calendar").sharing }))
  .get("/calendars/:calendar/events", (c) => {
    const query = c.req.query();
    must(query.orderBy !== "startTime" || query.singleEvents === "true", "Ordering not available");
    const events = eventsOf(reader(c), c.req.param("calendar"), query);
    const matching = events.filter(({ summary }) => summary.includes(query.q ?? ""));
    return c.json(pageOf(c, matching, "items"));
  })
  .post("/calendars/:calendar/events", async (c) => {
    const user = allowing(c, "calendar");
    const { id, accessRole } = calendarOf(user, c.req.param("calendar"));
    if (accessRole === "reader") throw new ApiError(403, "You need writer access", "forbidden");
    const fields = await bodyOf(c, Fields);
    check(fields);
    if (user.events.some((it) => it.id === fields.id)) {
      throw new ApiError(409, "The requested identifier already exists", "duplicate");
    }
    const event = user.keepEvent({ ...fields, calendar: id });
    notify(user, c, event);
    return c.json(event);
  })
  .get("/calendars/:calendar/events/:id", (c) => c.json(eventOf(reader(c), c)))
  .patch("/calendars/:calendar/events/:id", async (c) => {
    const user = allowing(c, "calendar");
    const event = eventOf(user, c);
    const { attendeesOmitted, ...fields } = await bodyOf(c, Fields);
    // Objects are merged, and arrays replaced.
    const [start, end] = [
      { ...event.start, ...fields.start },
      { ...event.end, ...fields.end },
    ];
    const changed = { ...event, ...fields, start, end, etag: `"${nextId()}"` };
    if (attendeesOmitted) {
      changed.attendees = event.attendees.map((it: any) =>
        it.self ? { ...it, ...fields.attendees?.find(({ email }) => email === it.email) } : it,
      );
    }
    check(changed);
    notify(user, c, Object.assign(event, changed));
    return c.json(event);
  })
  .delete("/calendars/:calendar/events/:id", (c) => {
    const user = allowing(c, "calendar");
    const event = eventOf(user, c);
    if (event.status === "cancelled")
      throw new ApiError(410, "Resource has been deleted", "deleted");
    event.status = "cancelled";
    notify(user, c, event);
    return c.body(null, 204);
  })
  .post("/freeBusy", async (c) => {
    const user = reader(c);
    const items = z.array(z.object({ id: z.string() })).max(50);
    const query = await bodyOf(c, z.object({ timeMin: Moment, timeMax: Moment, items }));
    const answer = (id: string) => {
      if (id !== "primary" && !user.calendars.some((it) => it.id === id)) {
        return { errors: [{ reason: "notFound" }], busy: [] };
      }
      const busy = eventsOf(user, id, query)
        .filter(({ transparency }) => transparency !== "transparent")
        .map(({ start, end }) => ({ start: new Date(at(start)), end: new Date(at(end)) }));
      return { busy };
    };
    return c.json({ calendars: Object.fromEntries(query.items.map(({ id }) => [id, answer(id)])) });
  });
