import type { ModelFailure, ModelTarget } from "./types.ts";

/**
 * Groq counts the output cap against an account's tokens per minute, so on a free plan the cap
 * alone can make every request too large. Its refusal names the allowance, which is kept here.
 */
export class Allowances {
  readonly #caps = new Map<string, number>();

  outputCap(target: ModelTarget, wanted: number): number {
    return Math.min(wanted, this.#caps.get(accountOf(target)) ?? wanted);
  }

  /** Turns an overflow into a failure worth retrying, if a lower cap may be all that it takes. */
  learn(target: ModelTarget, usedCap: number, failure: ModelFailure): ModelFailure {
    const allowance = /\(TPM\): Limit (\d+)/.exec(failure.detail)?.[1];
    const cap = Math.floor(Number(allowance) / 4);
    if (failure.kind !== "overflow" || !(cap > 0 && cap < usedCap)) return failure;
    this.#caps.set(accountOf(target), cap);
    return { ...failure, kind: "busy", retryAfterMs: 0 };
  }
}

/** The end of a key tells accounts apart without keeping the key. */
function accountOf({ baseUrl, model, apiKey }: ModelTarget): string {
  return `${baseUrl} ${model} ${apiKey.slice(-8)}`;
}
