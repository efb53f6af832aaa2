/**
 * Catches a promise that no job backs, in any language. There are two signs of one: the model
 * marks its own commitments, and a request that names a time gets a short agreement while nothing
 * is changed. Only then is the model asked once more, before anything is sent.
 */
import { timesIn } from "../time/time-words.ts";
import { type Entry, hasChanged, journalOf, type Said, type Step } from "./entries.ts";

export const PROMISE_MARK = "<later/>";
/** The mark as models really write it. */
const MARKS = /`?<\/?later ?\/?>`?/gi;
const ALL_CLEAR = "NO_PROMISE";
const QUESTION = /[?？؟]/;
const SENTENCE_END = /(?<=[.!?؟।]\s|[。！？\n])/;

/** Agreements are short, and so is what they answer. */
const LONGEST_REQUEST = 300;
const LONGEST_AGREEMENT = 160;
const LONGEST_BARE_AGREEMENT = 40;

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
  const tries = journalOf(entries).filter(({ schedules }) => schedules);
  return tries.length > 0 && tries.every(({ state }) => state === "refused");
}

export function mayPromise(entries: Entry[], draft: Step): boolean {
  // After a try at scheduling, the reply says how that went whatever the model writes.
  const hasTried = journalOf(entries).some(({ schedules }) => schedules);
  if (draft.calls.length > 0 || hasTried || isBacked(entries)) return false;
  if (draft.text.search(MARKS) >= 0) return true;
  const asked = entries.flatMap((it) => (it.role === "user" && !it.isOutside ? it.text : []));
  return !hasChanged(entries) && agreesToATime(asked.join("\n"), draft.text);
}

function agreesToATime(request: string, reply: string): boolean {
  if (request.length > LONGEST_REQUEST || reply.length > LONGEST_AGREEMENT) return false;
  const asked = timesIn(request);
  if (asked.length === 0) return false;
  const statements = reply.split(SENTENCE_END).filter((it) => !QUESTION.test(it));
  const told = timesIn(statements.join(" "));
  // An answer to a question about time brings a new one. An agreement only repeats it.
  if (QUESTION.test(request + reply))
    return told.length > 0 && told.every((it) => asked.includes(it));
  return told.length > 0 || reply.length <= LONGEST_BARE_AGREEMENT;
}

export function withoutMark(text: string): string {
  return text.replace(MARKS, "").trim();
}

export function isAllClear({ text }: Pick<Step, "text">): boolean {
  return text.includes(ALL_CLEAR);
}
