import { RpcTarget } from "cloudflare:workers";
import type { Call } from "../../core/action/action.ts";
import { type Actor, admins } from "../../core/policy/actor.ts";
import { Refusal } from "../../core/refusal.ts";
import { fold } from "../../core/text/words.ts";
import { nextRun, type Schedule, shortestGapMs } from "../../core/time/schedule.ts";
import { DAY, MINUTE } from "../../core/time/wait.ts";
import { type Access, ASSISTANT } from "../chats/access.ts";
import type { Chores } from "../chore.ts";
import type { People } from "../people/people.ts";
import type { Store } from "../store.ts";
import {
  type JobKind,
  type JobRow,
  type JobState,
  type JobView,
  scheduleOf,
  viewOf,
} from "./job.ts";

const MAX_OPEN_JOBS = 2000;
const FINISHED_KEPT_MS = 30 * DAY;
const OPEN = "state IN ('active', 'paused', 'suspended')";

export type Asked = Pick<Call, "id" | "actor" | "at" | "chosenBy">;

export interface SavedJob extends JobView {
  /** Where it will arrive, if not where it was asked for. */
  elsewhere?: string;
  /** It is the person's first, and will arrive in a chat that does not ring. */
  isEasilyMissed?: boolean;
}

interface Parts {
  store: Store;
  scheduler: Chores;
  access: Access;
  people: People;
}

/** What people have set up for later. `Timekeeper` fires them. */
export class Jobs extends RpcTarget {
  constructor(private readonly parts: Parts) {
    super();
  }

  create(
    { id, actor, at, chosenBy }: Asked,
    kind: JobKind,
    text: string,
    schedule: Schedule,
  ): SavedJob {
    const { store, access, scheduler } = this.parts;
    const { person } = actor;
    const repeated = store.one<JobRow>("SELECT * FROM jobs WHERE call = ?", id);
    if (repeated) return this.#saved(actor, repeated);

    if (shortestGapMs(schedule) < MINUTE) {
      throw new Refusal("invalid", "A job can repeat once a minute at most.");
    }
    const due = nextRun(schedule, person.timezone, at);
    if (due === undefined) throw new Refusal("invalid", "That time never comes, or has passed.");
    const full = `SELECT 1 FROM jobs WHERE person = ? AND ${OPEN} LIMIT 1 OFFSET ?`;
    if (store.one(full, person.id, MAX_OPEN_JOBS - 1)) {
      throw new Refusal("too_large", `You can have ${MAX_OPEN_JOBS} jobs. Cancel some first.`);
    }

    const now = Date.now();
    const isFirst = !store.one("SELECT 1 FROM jobs WHERE person = ? LIMIT 1", person.id);
    const prune = `DELETE FROM jobs WHERE person = ? AND state IN ('done', 'missed', 'cancelled') AND changed_at < ?`;
    store.run(prune, person.id, now - FINISHED_KEPT_MS);
    const row = store.one<JobRow>(
      `INSERT INTO jobs
         (call, chat, in_group, person, agent, kind, text, schedule, is_promise, state, due, wake, changed_at)
       VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, 'active', ?, ?, ?) RETURNING *`,
      id,
      actor.chat ?? access.homeOf(person.id),
      actor.audience === "group",
      person.id,
      actor.agent?.id ?? ASSISTANT,
      kind,
      text,
      JSON.stringify(schedule),
      chosenBy === "model" && schedule.kind === "once",
      due,
      due,
      now,
    ) as JobRow;
    scheduler.wake();
    const isEasilyMissed = isFirst && access.clear(this.destinationOf(row)).route?.isSelfChat;
    return { ...this.#saved(actor, row), isEasilyMissed };
  }

  /** Soonest first. */
  list(actor: Actor): JobView[] {
    return this.#reach(
      actor,
      `${OPEN} AND (due IS NOT NULL OR state <> 'active') ORDER BY due`,
    ).map((row) => viewOf(row, actor.person.timezone));
  }

  /** What the assistant itself undertook to do once, newest first. */
  promises(actor: Actor): JobView[] {
    return this.#reach(
      actor,
      "is_promise AND state <> 'cancelled' ORDER BY seq DESC LIMIT 100",
    ).map((row) => viewOf(row, actor.person.timezone));
  }

  /** The one open job that a number or some words mean, or with neither the only one. */
  identify(actor: Actor, which: number | string | undefined): JobView {
    const matches = this.list(actor).filter(({ id, text }) =>
      typeof which === "string" ? fold(text).includes(fold(which)) : (which ?? id) === id,
    );
    const [only] = matches;
    if (!only)
      throw new Refusal("not_found", "There is no such reminder here. /reminders lists them.");
    if (matches.length === 1) return only;
    const lines = matches.slice(0, 10).map(({ id, text }) => `${id}: ${text}`);
    throw new Refusal("conflict", `Which one? Give its number:\n${lines.join("\n")}`);
  }

  setState(
    actor: Actor,
    id: number,
    state: Extract<JobState, "active" | "paused" | "cancelled">,
  ): JobView {
    const row = this.#own(actor, id);
    if (row.state === state) return viewOf(row, actor.person.timezone);
    if (row.due === null) throw new Refusal("conflict", "That one is already over.");
    // What came due once while it was paused still arrives. Missed repeats do not.
    const next = nextRun(scheduleOf(row), this.zoneOf(row), Date.now()) ?? row.due;
    const due = { active: next, paused: row.due, cancelled: null }[state];
    return viewOf(this.#move(id, state, due), actor.person.timezone);
  }

  /** The job that `/snooze` means: the one named, or the reminder that arrived last. */
  snoozable(actor: Actor, id: number | undefined): { id: number; from: number } {
    const last = "kind = 'reminder' AND last_due IS NOT NULL ORDER BY last_due DESC LIMIT 1";
    const row = id === undefined ? this.#reach(actor, last)[0] : this.#own(actor, id);
    if (!row) throw new Refusal("not_found", "No reminder has arrived here to snooze.");
    const isUpcoming = id !== undefined && scheduleOf(row).kind === "once" && row.due !== null;
    return { id: row.seq, from: isUpcoming ? (row.due ?? 0) : 0 };
  }

  /** Moves a job that runs once. One that repeats keeps its rhythm, and gains one extra run. */
  snooze(asked: Asked, id: number, until: number): SavedJob {
    const row = this.#own(asked.actor, id);
    const once: Schedule = { kind: "once", at: until };
    if (scheduleOf(row).kind !== "once") return this.create(asked, row.kind, row.text, once);
    if (row.snoozed_by === asked.id) return this.#saved(asked.actor, row);
    const query = "UPDATE jobs SET schedule = ?, snoozed_by = ? WHERE seq = ?";
    this.parts.store.run(query, JSON.stringify(once), asked.id, id);
    return this.#saved(asked.actor, this.#move(id, "active", until));
  }

  /** Jobs that run by the wall clock move with their creator. Those that run once stay put. */
  setTimezone({ person }: Actor, zone: string): void {
    const { store, people } = this.parts;
    people.setTimezone(person.id, zone);
    this.followZones(
      store.all("SELECT * FROM jobs WHERE person = ? AND state = 'active'", person.id),
    );
  }

  followZones(
    rows = this.parts.store.all<JobRow>("SELECT * FROM jobs WHERE wake IS NOT NULL"),
  ): void {
    const now = Date.now();
    for (const row of rows) {
      const due = nextRun(scheduleOf(row), this.zoneOf(row), now);
      const isAhead = row.due !== null && row.due > now;
      if (isAhead && due !== undefined && due !== row.due) this.#move(row.seq, "active", due);
    }
  }

  /** Has the actor's private jobs arrive in this chat, or with false where each was set. */
  deliverHere({ person, chat }: Actor, isHere: boolean): void {
    this.parts.people.setReminderChat(person.id, isHere ? (chat ?? null) : null);
  }

  /** Always the chat that it was set in, or a private chat that its creator chose. */
  destinationOf({ chat, in_group, person, agent }: JobRow): string {
    const { people, access } = this.parts;
    const chosen = in_group ? undefined : people.get(person)?.reminderChat;
    return chosen && access.clear(chosen, person).actor?.agent?.id === agent ? chosen : chat;
  }

  zoneOf({ person }: JobRow): string {
    const { people, access } = this.parts;
    const record = people.get(person);
    return record ? access.person(record, "guest").timezone : "UTC";
  }

  /** In private, all that the actor set up. In a group, what was set up there since they joined. */
  #reach({ person, audience, chat, agent, since = 0 }: Actor, rest: string): JobRow[] {
    const [whose, id] = audience === "person" ? ["person", person.id] : ["chat", chat];
    const query = `SELECT * FROM jobs WHERE ${whose} = ? AND agent = ? AND (${OPEN} OR changed_at >= ?) AND ${rest}`;
    return this.parts.store.all(query, id, agent?.id ?? ASSISTANT, since);
  }

  #own(actor: Actor, id: number): JobRow {
    const [row] = this.#reach(actor, `seq = ${Math.trunc(id)}`);
    if (!row)
      throw new Refusal("not_found", "There is no such reminder here. /reminders lists them.");
    // A task runs with its creator's rights, so nobody else may set it going.
    if (row.person === actor.person.id || admins(actor)) return row;
    throw new Refusal("forbidden", "Only whoever set that up, or an admin, can change it.");
  }

  #move(id: number, state: JobState, due: number | null): JobRow {
    const row = this.parts.store.one<JobRow>(
      `UPDATE jobs SET state = ?, due = ?, wake = ?, target = NULL, failures = 0, changed_at = ?
       WHERE seq = ? RETURNING *`,
      state,
      due,
      state === "active" ? due : null,
      Date.now(),
      id,
    ) as JobRow;
    this.parts.scheduler.wake();
    return row;
  }

  #saved(actor: Actor, row: JobRow): SavedJob {
    const destination = this.destinationOf(row);
    const elsewhere =
      destination === actor.chat ? undefined : this.parts.access.placeOf(destination);
    return { ...viewOf(row, actor.person.timezone), elsewhere };
  }
}
