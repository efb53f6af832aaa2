import { setTimeout as sleep } from "node:timers/promises";
import type { Update } from "@grammyjs/types";
import { ApiError } from "./api-error.ts";

export interface Webhook {
  url: string;
  secret: string | undefined;
}

/** Holds a bot's updates until a poll or its webhook acknowledges them. */
export class Updates {
  /** Every update so far, for `redeliver`. */
  readonly all: Update[] = [];
  /** Those that the bot has not acknowledged. */
  pending: Update[] = [];
  /** The status of each webhook attempt, or 0 if it got no answer. */
  readonly deliveries: { updateId: number; status: number }[] = [];
  /** May be lowered: Telegram restarts at a random id after a silent week. */
  nextId = 700_000_001;
  webhook: Webhook | undefined;
  /** Empty means every kind. */
  allowed: string[] = [];
  #endPoll: ((conflict?: ApiError) => void) | undefined;
  #isDelivering = false;

  add(content: Record<string, unknown>): void {
    if (this.allowed.length > 0 && !this.allowed.some((kind) => kind in content)) return;
    const update = structuredClone({ update_id: this.nextId++, ...content }) as Update;
    this.all.push(update);
    this.redeliver(update);
  }

  /** Offers an update again, as after a lost acknowledgement. By default, the newest. */
  redeliver(update: Update = this.all.at(-1)!): void {
    this.pending.push(update);
    this.#endPoll?.();
    void this.#deliver();
  }

  async poll(offset: number, limit: number, seconds: number, gone: AbortSignal): Promise<Update[]> {
    if (this.webhook) {
      throw new ApiError(
        409,
        "Conflict: can't use getUpdates method while webhook is active; use deleteWebhook to delete the webhook first",
      );
    }
    this.#endPoll?.(
      new ApiError(
        409,
        "Conflict: terminated by other getUpdates request; make sure that only one bot instance is running",
      ),
    );
    // Telegram ignores an offset far beyond its newest id, so a stale one loses nothing.
    if (offset < 0) this.pending = this.pending.slice(offset);
    else if (offset <= this.nextId + 10) {
      this.pending = this.pending.filter((update) => update.update_id >= offset);
    }
    if (this.pending.length === 0 && seconds > 0) await this.#wait(seconds, gone);
    return this.pending.slice(0, Math.min(Math.max(limit, 1), 100));
  }

  setWebhook(webhook: Webhook | undefined): void {
    this.webhook = webhook;
    if (webhook) this.#endPoll?.(new ApiError(409, "Conflict: terminated by setWebhook request"));
    void this.#deliver();
  }

  #wait(seconds: number, gone: AbortSignal): Promise<void> {
    return new Promise((resolve, reject) => {
      const end = (conflict?: ApiError): void => {
        clearTimeout(timer);
        if (this.#endPoll === end) this.#endPoll = undefined;
        if (conflict) reject(conflict);
        else resolve();
      };
      const timer = setTimeout(end, seconds * 1000);
      gone.addEventListener("abort", () => end());
      this.#endPoll = end;
    });
  }

  async #deliver(): Promise<void> {
    if (this.#isDelivering) return;
    this.#isDelivering = true;
    for (let failures = 0; this.webhook && this.pending[0];) {
      const update = this.pending[0];
      const status = await post(this.webhook, update);
      this.deliveries.push({ updateId: update.update_id, status });
      if (status >= 200 && status < 300) {
        if (this.pending[0] === update) this.pending.shift();
        failures = 0;
      } else await sleep(Math.min(20 * 2 ** failures++, 500), undefined, { ref: false });
    }
    this.#isDelivering = false;
  }
}

async function post({ url, secret }: Webhook, update: Update): Promise<number> {
  try {
    const response = await fetch(url, {
      method: "POST",
      redirect: "manual",
      headers: {
        "content-type": "application/json",
        ...(secret && { "x-telegram-bot-api-secret-token": secret }),
      },
      body: JSON.stringify(update),
      signal: AbortSignal.timeout(60_000),
    });
    await response.arrayBuffer();
    return response.status;
  } catch {
    // An unreachable webhook is recorded and retried like any other failure.
    return 0;
  }
}
