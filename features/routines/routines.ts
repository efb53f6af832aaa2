import { RpcTarget } from "cloudflare:workers";
import type { Actor } from "../../core/policy/actor.ts";
import { Refusal } from "../../core/refusal.ts";
import type { Schedule } from "../../core/time/schedule.ts";
import type { Grantor } from "../integrations/integrations.ts";
import { type JobRow, type JobView, viewOf } from "../jobs/job.ts";
import type { Asked, Jobs } from "../jobs/jobs.ts";
import type { Store } from "../store.ts";
import { callFor, type Routine, ROUTINE_NAMES, type RoutineName, ROUTINES } from "./catalogue.ts";

export interface RoutineView {
  name: RoutineName;
  title: string;
  about: string;
  usesModel: boolean;
  /** False while it lacks a calendar to look at. */
  isAvailable: boolean;
  /** Absent while it is off. */
  job?: JobView;
}

/** Ready-made jobs, of which each person has each at most once. */
export class Routines extends RpcTarget {
  constructor(private readonly parts: { store: Store; jobs: Jobs; grantors: Grantor[] }) {
    super();
  }

  list(actor: Actor): RoutineView[] {
    return ROUTINE_NAMES.map((name) => this.#view(actor, name));
  }

  /** Turns it on at that schedule, or without one off. */
  set(asked: Asked, name: RoutineName, schedule?: Schedule): RoutineView {
    const { store, jobs } = this.parts;
    const { actor } = asked;
    const { title, kind, instructions }: Routine = ROUTINES[name];
    if (schedule && !this.#view(actor, name).isAvailable) {
      throw new Refusal(
        "conflict",
        `${title} need a Google calendar. Send /google to connect one.`,
      );
    }
    const id = callFor(name, asked.id);
    store.atomically(() => {
      for (const { seq } of this.#open(actor, name).filter(({ call }) => call !== id)) {
        jobs.setState({ ...asked, id: `${asked.id}/${seq}` }, seq, "cancelled");
      }
      const text = instructions ? `${title}. ${instructions}` : title;
      if (schedule) jobs.create({ ...asked, id }, kind, text, schedule);
    });
    return this.#view(actor, name);
  }

  #view(actor: Actor, name: RoutineName): RoutineView {
    const { title, about, kind, needs }: Routine = ROUTINES[name];
    const [row] = this.#open(actor, name);
    return {
      name,
      title,
      about,
      usesModel: kind === "task",
      isAvailable: !needs || this.parts.grantors.some((it) => it.grantsFor(actor).includes(needs)),
      job: row && viewOf(row, actor.person.timezone),
    };
  }

  #open(actor: Actor, name: RoutineName): JobRow[] {
    return this.parts.jobs.madeBy(actor, callFor(name, ""));
  }
}
