import type { ModelFailure } from "../../core/model/types.ts";
import { HOUR, MINUTE } from "../../core/time/wait.ts";
import type { ModelChoice } from "../settings/tables.ts";
import type { Store } from "../store.ts";

export type Named = Pick<ModelChoice, "provider" | "model">;

/** How long a failing model is tried last. An overflow is about one request, not the model. */
const REST_MS: Partial<Record<ModelFailure["kind"], number>> = {
  busy: MINUTE,
  rejected: MINUTE,
  timeout: 5 * MINUTE,
  key: 15 * MINUTE,
  billing: 15 * MINUTE,
};

interface Rest {
  until: number;
  isUnreachable?: boolean;
}

/** Which models have failed lately. */
export class Resting {
  constructor(private readonly store: Store) {}

  /** Rests a model that has failed, and wakes one that has answered. */
  note(named: Named, failure: ModelFailure | undefined): void {
    const { kv } = this.store;
    if (!failure) {
      if (this.#restOf(named)) kv.delete(keyOf(named));
      return;
    }
    const { kind, retryAfterMs, isUnreachable, mayHaveCost } = failure;
    const restMs = REST_MS[kind];
    // A delay of zero means that the request was adjusted, and will pass at once. An answer that
    // was rejected after it began is about that answer.
    if (!restMs || retryAfterMs === 0 || (kind === "rejected" && mayHaveCost)) return;
    const until = Date.now() + Math.min(Math.max(restMs, retryAfterMs ?? 0), HOUR);
    kv.put<Rest>(keyOf(named), { until, isUnreachable });
  }

  isResting(named: Named): boolean {
    return (this.#restOf(named)?.until ?? 0) > Date.now();
  }

  /** This outlasts the rest, until the model is next heard from. */
  wasUnreachable(named: Named): boolean {
    return this.#restOf(named)?.isUnreachable === true;
  }

  wakeAll(provider: string): void {
    const { kv } = this.store;
    const prefix = keyOf({ provider, model: "" });
    for (const key of new Map(kv.list({ prefix })).keys()) kv.delete(key);
  }

  #restOf(named: Named): Rest | undefined {
    return this.store.kv.get<Rest>(keyOf(named));
  }
}

function keyOf({ provider, model }: Named): string {
  return `resting/${provider}/${model}`;
}
