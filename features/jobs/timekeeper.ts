import type { ChatEvent, JobRun } from "../../core/delivery.ts";
import { faultOf, log } from "../../core/log.ts";
import { type Reason, REASONS } from "../../core/policy/admission.ts";
import { literal } from "../../core/reply/literal.ts";
import { nextRun } from "../../core/time/schedule.ts";
import { DAY, retryTime } from "../../core/time/wait.ts";
import { SILENT } from "../../core/turn/final-reply.ts";
import type { Alerts } from "../alerts/alerts.ts";
import type { Access } from "../chats/access.ts";
import type { Chore, Courier } from "../chore.ts";
import type { Store } from "../store.ts";
import { type JobRow, scheduleOf } from "./job.ts";
import type { Jobs } from "./jobs.ts";

const JOBS_AT_ONCE = 25;
const FAILURES_TO_SUSPEND = 3;

const TASK_NOTE =
  "a task that was scheduled earlier, and is due now: do it and write to them, or write only " +
  `${SILENT} if there is nothing to tell`;

interface Parts extends Courier {
  store: Store;
  access: Access;
  alerts: Alerts;
  jobs: Jobs;
}

/**
 * Hands each job to its chat when it is due. The event's key is the job and its due time, so
 * however many alarms, ticks and retries hand it over, the chat takes it once.
 */
export class Timekeeper implements Chore {
  constructor(private readonly parts: Parts) {}

  due(): number | undefined {
    const query = "SELECT wake FROM jobs WHERE wake IS NOT NULL ORDER BY wake LIMIT 1";
    return this.parts.store.one<{ wake: number }>(query)?.wake;
  }

  async work(): Promise<void> {
    const query = "SELECT * FROM jobs WHERE wake <= ? ORDER BY wake LIMIT ?";
    const rows = this.parts.store.all<JobRow & { due: number }>(query, Date.now(), JOBS_AT_ONCE);
    await Promise.all(rows.map((row) => this.#fire(row)));
  }

  /** Takes a chat's word on how one firing went. */
  record({ id, due }: JobRun, failure: Reason | undefined): void {
    const { store } = this.parts;
    const row = store.one<JobRow>("SELECT * FROM jobs WHERE seq = ?", id);
    if (!row || due <= (row.reported_due ?? 0)) return;
    // A spent budget says nothing about the job, and its firings cost nothing meanwhile.
    const failures = failure ? row.failures + (failure === "over-budget" ? 0 : 1) : 0;
    store.run("UPDATE jobs SET reported_due = ?, failures = ? WHERE seq = ?", due, failures, id);
    if (row.state !== "active") return;

    const isOver = row.due === null || (row.due === due && scheduleOf(row).kind === "once");
    if (isOver) this.#end(row, failure ? "missed" : "done", due);
    else if (failures >= FAILURES_TO_SUSPEND) this.#end(row, "suspended", due);
    else return;
    if (failure) this.#tellCreator(row, due, failure, isOver);
  }

  async #fire(row: JobRow & { due: number }): Promise<void> {
    const { store, access, jobs } = this.parts;
    const { seq, due } = row;
    const schedule = scheduleOf(row);
    const target = row.target ?? jobs.destinationOf(row);
    const putOff = (until: number): void =>
      store.run(
        "UPDATE jobs SET wake = ? WHERE seq = ? AND due = ? AND state = 'active'",
        until,
        seq,
        due,
      );

    // "Every two hours" names no hour, so nobody asked for it to speak at night.
    const now = Date.now();
    const wakingTime =
      row.kind === "task" && "from" in schedule ? access.wakingTime(target, now) : now;
    if (wakingTime > now) return putOff(wakingTime);

    store.run("UPDATE jobs SET target = ? WHERE seq = ?", target, seq);
    try {
      await this.parts.deliver(target, this.#eventsFor(row, target));
    } catch (error) {
      log("warn", "job.undelivered", { job: seq, ...faultOf(error) });
      return putOff(retryTime(due, Date.now()));
    }
    // Counting on from now folds the repeats that an outage missed into this one.
    const next = nextRun(schedule, jobs.zoneOf(row), Math.max(due, Date.now())) ?? null;
    store.run(
      `UPDATE jobs SET due = ?1, wake = iif(state = 'active', ?1, NULL), target = NULL, last_due = ?2
       WHERE seq = ?3 AND due = ?2`,
      next,
      due,
      seq,
    );
  }

  #eventsFor(
    { seq, due, person, agent, kind, text }: JobRow & { due: number },
    chat: string,
  ): ChatEvent[] {
    const heading = this.parts.access.onBehalfOf(person, chat, `job/${seq}/${due}`, due);
    if (!heading) return [];
    const event = { ...heading, agent, text, job: { id: seq, due } };
    if (kind === "reminder") return [{ ...event, kind }];
    return [{ ...event, kind: "message", note: TASK_NOTE, wantsAnswer: true }];
  }

  #end({ seq }: JobRow, state: "done" | "missed" | "suspended", lastDue: number): void {
    this.parts.store.run(
      `UPDATE jobs SET state = ?1, due = iif(?1 = 'suspended', due, NULL), wake = NULL, target = NULL,
       last_due = ?2, changed_at = ?3 WHERE seq = ?4`,
      state,
      lastDue,
      Date.now(),
      seq,
    );
  }

  #tellCreator(row: JobRow, due: number, failure: Reason, isOver: boolean): void {
    const { access, alerts, jobs } = this.parts;
    const destination = jobs.destinationOf(row);
    const isReachable = failure !== "undelivered" && access.clear(destination, row.person).actor;
    const job = `${row.kind} ${row.seq} (${literal(row.text.slice(0, 200).toWellFormed())})`;
    const news = isOver
      ? `I missed ${job}. ${REASONS[failure]}`
      : `I have suspended ${job}, which failed ${FAILURES_TO_SUSPEND} times in a row. ` +
        `${REASONS[failure]} Send /reminders resume ${row.seq} to start it again.`;
    const chat = isReachable ? destination : access.homeOf(row.person);
    alerts.raise({ topic: `job/${row.seq}/${due}`, text: news, oncePerMs: DAY, chat });
  }
}
