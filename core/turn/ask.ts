import type {
  Complete,
  ModelFailure,
  ModelRequest,
  ModelResult,
  ModelTarget,
  Usage,
} from "../model/types.ts";
import { SECOND, sleep } from "../time/wait.ts";

const RETRY_DELAYS_MS = [SECOND / 2, 2 * SECOND];
const LONGEST_RETRY_AFTER_MS = 20 * SECOND;
const FREE: Usage = { input: 0, cached: 0, output: 0 };

export interface Reservation {
  /** Without a usage report, all that was reserved counts as spent. */
  settle(usage: Usage | undefined): Promise<void>;
}

export interface ModelAccess {
  target: ModelTarget;
  complete: Complete;
  /** Resolves with undefined if a budget is spent. */
  reserve(most: Usage): Promise<Reservation | undefined>;
}

export type Answer = ModelResult | { isOverBudget: true };

/** Asks the model, with retries. Every attempt reserves its cost first. */
export async function ask(
  model: ModelAccess,
  request: ModelRequest,
  signal: AbortSignal,
): Promise<Answer> {
  for (let retries = 0; ; retries++) {
    const answer = await attempt(model, request, signal);
    const delay = "failure" in answer ? delayAfter(answer.failure, retries) : undefined;
    if (delay === undefined) return answer;
    await sleep(delay, signal);
  }
}

async function attempt(
  model: ModelAccess,
  request: ModelRequest,
  signal: AbortSignal,
): Promise<Answer> {
  const reservation = await model.reserve(mostUsedBy(request));
  if (!reservation) return { isOverBudget: true };

  let usage: Usage | undefined = FREE;
  try {
    signal.throwIfAborted();
    usage = undefined;
    const result = await model.complete(model.target, request, signal);
    if ("message" in result) usage = result.usage;
    else if (!result.failure.mayHaveCost) usage = FREE;
    return result;
  } finally {
    await reservation.settle(usage);
  }
}

function delayAfter({ kind, retryAfterMs = 0 }: ModelFailure, retries: number): number | undefined {
  const delay = RETRY_DELAYS_MS[retries];
  // A second time-out would keep someone waiting for many minutes more.
  const mayPass = kind === "busy" || (kind === "timeout" && retries === 0);
  if (delay === undefined || !mayPass || retryAfterMs > LONGEST_RETRY_AFTER_MS) return undefined;
  return Math.max(delay, retryAfterMs);
}

/** Three bytes a token overstates English and about matches Chinese. */
function mostUsedBy({ system, messages, tools, maxOutputTokens }: ModelRequest): Usage {
  const bytes = new TextEncoder().encode(JSON.stringify([system, messages, tools])).length;
  return { input: Math.ceil(bytes / 3), cached: 0, output: maxOutputTokens };
}
