import { grantOf } from "../google/abilities.ts";
import type { JobKind, JobRow } from "../jobs/job.ts";

export interface Routine {
  title: string;
  about: string;
  kind: Extract<JobKind, "task" | "check">;
  /** The schedule that it gets unless another is asked for. */
  when: string;
  /** What a bare time of day is put after. A routine without it keeps its own rhythm. */
  days?: string;
  instructions?: string;
  /** The grant that it cannot work without. */
  needs?: string;
}

const USING = "Use the tools that you have, skip what has none, change nothing, and be brief.";

export const ROUTINES = {
  briefing: {
    title: "Morning briefing",
    about: "Today's events and reminders, and the unread mail that matters.",
    kind: "task",
    days: "every day",
    when: "every day at 07:30",
    instructions: `Give today's events and any overlaps, unanswered invitations, today's reminders, and what matters in the unread inbox mail since yesterday. ${USING}`,
  },
  evening: {
    title: "Evening summary",
    about: "What is still open from today, and how tomorrow begins.",
    kind: "task",
    days: "every day",
    when: "every day at 20:00",
    instructions: `Give today's mail that still wants an answer, promises that are open, and tomorrow's events and reminders. ${USING}`,
  },
  weekly: {
    title: "Weekly review",
    about: "The week behind, and the one ahead.",
    kind: "task",
    days: "every sunday",
    when: "every sunday at 18:00",
    instructions: `Sum up the past seven days' events and the promises kept and missed, then the next seven days: events, overlaps, reminders and what to prepare. ${USING}`,
  },
  notices: {
    title: "Notices before events",
    about: "A message 10 to 15 minutes before each event.",
    kind: "check",
    when: "every 5 minutes",
    needs: grantOf("calendar-read"),
  },
  conflicts: {
    title: "Conflict checks",
    about: "A message when two events in the next seven days overlap.",
    kind: "check",
    when: "every hour",
    needs: grantOf("calendar-read"),
  },
} satisfies Record<string, Routine>;

export type RoutineName = keyof typeof ROUTINES;
export const ROUTINE_NAMES = Object.keys(ROUTINES) as RoutineName[];

/** A routine's job is an ordinary one, known only by the call that made it. */
export function callFor(name: RoutineName, call: string): string {
  return `routine/${name}/${call}`;
}

export function routineOf({ call }: JobRow): RoutineName | undefined {
  return ROUTINE_NAMES.find((name) => call.startsWith(callFor(name, "")));
}
