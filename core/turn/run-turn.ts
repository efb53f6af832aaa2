import type { ModelFailure } from "../model/types.ts";
import { type Answer, ask, type ModelAccess } from "./ask.ts";
import { type Entry, type Step, toMessages } from "./entries.ts";
import { performCall, type Toolbox, toolFor } from "./tools.ts";

export const MAX_STEPS = 12;
const MAX_CALLS_PER_STEP = 16;
const MAX_OUTPUT_TOKENS = 4096;

/** One turn's view of the transcript. Each write is durable before the next outside call. */
export interface TurnLog {
  /** Unique to the turn, and the same when it is resumed. */
  id: string;
  /** Earlier turns, oldest first, each whole. */
  history(): Entry[][];
  /** This turn's entries so far. */
  entries(): Entry[];
  /** Adds the step, or replaces it if it is the turn's latest. */
  save(step: Step, isNew: boolean): void;
}

export interface Turn<Services> {
  system: string;
  cacheKey: string;
  model: ModelAccess;
  toolbox: Toolbox<Services>;
  log: TurnLog;
  /** False once the platform's allowance of outside calls is nearly used. */
  mayContinue(): boolean;
  signal: AbortSignal;
}

export type TurnEnd =
  | { end: "replied"; step: Step }
  | { end: "over-budget" | "too-many-steps" }
  | { end: "suspended" }
  | { end: "model-failed"; failure: ModelFailure };

/**
 * The agent loop. Each move follows from the stored transcript alone, so starting a turn and
 * resuming one are the same thing. Rejects when `signal` aborts.
 */
export async function runTurn<Services>(turn: Turn<Services>): Promise<TurnEnd> {
  const { log, signal } = turn;
  for (;;) {
    signal.throwIfAborted();
    const entries = log.entries();
    const steps = entries.filter((entry) => entry.role === "assistant");
    const last = steps.at(-1);
    if (last?.calls.length === 0) return { end: "replied", step: last };
    if (!turn.mayContinue()) return { end: "suspended" };

    if (last && (await performNextCall(turn, last, steps.length))) continue;
    if (steps.length >= MAX_STEPS) return { end: "too-many-steps" };

    const answer = await askToContinue(turn, entries);
    signal.throwIfAborted();
    if ("isOverBudget" in answer) return { end: "over-budget" };
    if ("failure" in answer) return { end: "model-failed", failure: answer.failure };
    const { message, isCutShort } = answer;
    const calls = message.calls.slice(0, MAX_CALLS_PER_STEP);
    log.save({ ...message, calls, journal: [], isCutShort }, true);
  }
}

/** Resolves with false if every call of the step already has its result. */
async function performNextCall<Services>(
  { toolbox, log }: Turn<Services>,
  step: Step,
  stepNumber: number,
): Promise<boolean> {
  const index = step.journal.filter(({ state }) => state !== "started").length;
  const call = step.calls[index];
  if (!call) return false;
  await performCall(toolbox, call, {
    id: `${log.id}.${stepNumber}.${index}`,
    record: step.journal[index],
    write: (record) =>
      log.save({ ...step, journal: [...step.journal.slice(0, index), record] }, false),
  });
  return true;
}

/** A request that is too long for the model is tried with less history, and then with none. */
async function askToContinue<Services>(turn: Turn<Services>, entries: Entry[]): Promise<Answer> {
  const { system, cacheKey, model, toolbox, signal } = turn;
  const tools = toolbox.actions.map(toolFor);
  const whole = turn.log.history();
  let history = whole;
  for (;;) {
    const messages = toMessages([...history.flat(), ...entries]);
    const request = { system, messages, tools, cacheKey, maxOutputTokens: MAX_OUTPUT_TOKENS };
    const answer = await ask(model, request, signal);
    const overflows = "failure" in answer && answer.failure.kind === "overflow";
    if (!overflows || history.length === 0) return answer;
    history = history === whole ? whole.slice(Math.ceil((whole.length * 3) / 4)) : [];
  }
}
