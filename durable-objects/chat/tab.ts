import type { Usage } from "../../core/model/types.ts";
import type { Reason } from "../../core/policy/admission.ts";
import type { Store } from "../../features/store.ts";

export interface Receipt {
  usage: Usage;
  /** Why it got no answer. */
  failure?: Reason;
}

/** What the latest request to `/v1` has cost, and how it ended. Other chats never open one. */
export class Tab {
  constructor(private readonly store: Store) {}

  get receipt(): Receipt | undefined {
    return this.store.kv.get("receipt");
  }

  open(): void {
    this.store.kv.put("receipt", { usage: { input: 0, cached: 0, output: 0 } });
  }

  charge(more: Usage | undefined): void {
    const { receipt } = this;
    if (!receipt || !more) return;
    for (const key of ["input", "cached", "output"] as const) receipt.usage[key] += more[key];
    this.store.kv.put("receipt", receipt);
  }

  fail(failure: Reason): void {
    const { receipt } = this;
    if (receipt) this.store.kv.put("receipt", { ...receipt, failure });
  }
}
