/**
 * Catches a promise that no job backs, in any language. There are three signs of one: the model
 * marks its own commitments, a short reply only repeats the time that a request names, or a time
 * and reminding are both spoken of. Only then is the model asked once more, before anything is sent.
 */
import { speaksOfReminding, timesIn } from "../time/time-words.ts";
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
  return agreesToATime(asked.join("\n"), draft.text, hasChanged(entries));
}

function agreesToATime(request: string, reply: string, hasActed: boolean): boolean {
  if (request.length > LONGEST_REQUEST || reply.length > LONGEST_AGREEMENT) return false;
  const statements = reply
    .split(SENTENCE_END)
    .filter((it) => !QUESTION.test(it))
    .join(" ");
  const [asked, told] = [timesIn(request), timesIn(statements)];
  if (!statements.trim() || asked.length + told.length === 0) return false;
  if (speaksOfReminding(statements)) return true;
  if (hasActed || asked.length === 0) return false;
  // An answer to a question about time brings a new one. An agreement only repeats it.
  const repeats =
    told.length > 0 && (!QUESTION.test(request + reply) || told.every((it) => asked.includes(it)));
  return repeats || speaksOfReminding(request);
}

export function withoutMark(text: string): string {
  return text.replace(MARKS, "").trim();
}

export function isAllClear({ text }: Pick<Step, "text">): boolean {
  return text.includes(ALL_CLEAR) && text.length <= 3 * ALL_CLEAR.length;
}
