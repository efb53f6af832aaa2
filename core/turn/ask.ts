import type {
  Complete,
  ModelFailure,
  ModelRequest,
  ModelResult,
  ModelTarget,
  Usage,
} from "../model/types.ts";
import { mayBeAboutPictures } from "../model/failures.ts";
import { SECOND, sleep } from "../time/wait.ts";

/** The pauses before the second and third round through the models. */
const RETRY_DELAYS_MS = [SECOND / 2, 2 * SECOND];
const LONGEST_RETRY_AFTER_MS = 20 * SECOND;
const MAX_ATTEMPTS = 6;
/** More than most models count for a photo. The usage report corrects it. */
const TOKENS_PER_PICTURE = 3000;
const FREE: Usage = { input: 0, cached: 0, output: 0 };

/** How an attempt ended. Without a usage report, all that was reserved counts as spent. */
export interface Settlement {
  usage?: Usage;
  failure?: ModelFailure;
  isAnswered?: boolean;
}

/** Whose daily budget is spent. */
export interface OverBudget {
  overBudget: "workspace" | "person" | "job";
}

export interface Reservation {
  settle(settlement: Settlement): Promise<void>;
}

export interface ModelAccess {
  /** The model, then its fallbacks. Never empty. */
  targets: ModelTarget[];
  complete: Complete;
  reserve(target: ModelTarget, most: Usage): Promise<Reservation | OverBudget>;
}

export type Answer = ModelResult | OverBudget;

/** Asks each model in turn, and again those whose failure may pass. Every attempt reserves. */
export async function ask(
  model: ModelAccess,
  request: ModelRequest,
  signal: AbortSignal,
): Promise<Answer> {
  let targets = model.targets;
  let reported: ModelFailure | undefined;
  for (let round = 0, attempts = 0; ; round++) {
    const again: ModelTarget[] = [];
    let delay = RETRY_DELAYS_MS[round];
    for (const target of targets.slice(0, MAX_ATTEMPTS - attempts)) {
      const answer = await attempt(model, target, request, signal);
      if (!("failure" in answer)) return answer;
      const { failure } = answer;
      attempts++;
      // An overflow is the one failure that the caller can do something about.
      if (!reported || failure.kind === "overflow") reported = failure;
      if (delay === undefined || !mayPass(failure, round)) continue;
      again.push(target);
      delay = Math.max(delay, failure.retryAfterMs ?? 0);
    }
    if (again.length === 0 || attempts >= MAX_ATTEMPTS)
      return { failure: reported as ModelFailure };
    targets = again;
    reported = reported?.kind === "overflow" ? reported : undefined;
    await sleep(delay ?? 0, signal);
  }
}

async function attempt(
  model: ModelAccess,
  target: ModelTarget,
  request: ModelRequest,
  signal: AbortSignal,
): Promise<Answer> {
  const reservation = await model.reserve(target, mostUsedBy(request));
  if ("overBudget" in reservation) return reservation;

  let settlement: Settlement = { usage: FREE };
  try {
    signal.throwIfAborted();
    settlement = {};
    const result = await model.complete(target, request, signal);
    target.wasUnreachable = "failure" in result && result.failure.isUnreachable;
    if ("message" in result) {
      settlement = { usage: result.usage, isAnswered: true };
      // The rest of the chain is for failures, so the turn's later steps start with what works.
      model.targets = [target, ...model.targets.filter((other) => other !== target)];
    } else {
      const { failure } = result;
      // A model that cannot see is still good for everyone else's messages.
      const isModels = picturesIn(request) === 0 || !mayBeAboutPictures(failure);
      settlement = {
        failure: isModels ? failure : undefined,
        usage: failure.mayHaveCost ? undefined : FREE,
      };
    }
    return result;
  } finally {
    await reservation.settle(settlement);
  }
}

/** A second time-out would keep someone waiting for many minutes more. */
function mayPass({ kind, retryAfterMs = 0 }: ModelFailure, round: number): boolean {
  const isPassing = kind === "busy" || (kind === "timeout" && round === 0);
  return isPassing && retryAfterMs <= LONGEST_RETRY_AFTER_MS;
}

/** Three bytes a token overstates English and about matches Chinese. */
function mostUsedBy(request: ModelRequest): Usage {
  const { system, messages, tools, maxOutputTokens } = request;
  const words = messages.map((it) => ("images" in it ? it.text : it));
  const bytes = new TextEncoder().encode(JSON.stringify([system, words, tools])).length;
  const input = Math.ceil(bytes / 3) + picturesIn(request) * TOKENS_PER_PICTURE;
  return { input, cached: 0, output: maxOutputTokens };
}

function picturesIn({ messages }: ModelRequest): number {
  return messages.reduce((sum, it) => sum + (("images" in it && it.images?.length) || 0), 0);
}
