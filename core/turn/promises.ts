/**
 * Catches a promise that no job backs, in any language. There are two signs of one: the model
 * marks its own commitments, and a request that names a time gets a short agreement and no tool
 * call. Only then is the model asked once more, before anything is sent.
 */
import { namesATime } from "../time/time-words.ts";
import { type Entry, journalOf, type Said, type Step } from "./entries.ts";

export const PROMISE_MARK = "<later/>";
const ALL_CLEAR = "NO_PROMISE";
const QUESTION = /[?？؟]/;

/** What the runtime asks about a suspect draft. It is never stored. */
export const PROMISE_CHECK: Said = {
  role: "user",
  label: "from the runtime, unseen by the person",
  text:
    "Your reply has not been sent, and you scheduled nothing in this turn. If it commits you to " +
    `anything later that is not yet scheduled, call schedule now. Otherwise write only ${ALL_CLEAR}.`,
};

export function isBacked(entries: Entry[]): boolean {
  return journalOf(entries).some(
    ({ state, schedules }) => state === "pending" || (schedules && state === "done"),
  );
}

export function failedToSchedule(entries: Entry[]): boolean {
  return !isBacked(entries) && journalOf(entries).some(({ schedules }) => schedules);
}

export function mayPromise(entries: Entry[], draft: Step): boolean {
  if (draft.calls.length > 0 || isBacked(entries)) return false;
  if (draft.text.includes(PROMISE_MARK)) return true;

  const asked = entries.at(-1);
  const reply = draft.text;
  if (asked?.role !== "user" || asked.isOutside || reply.length > 200) return false;
  if (QUESTION.test(asked.text) || QUESTION.test(reply) || !namesATime(asked.text)) return false;
  return reply.length <= 60 || namesATime(reply);
}

export function isAllClear({ text }: Pick<Step, "text">): boolean {
  return text.includes(ALL_CLEAR);
}
