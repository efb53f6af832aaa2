import type { Agent } from "node:http";
import { log } from "../core/log.ts";
import { MAX_BODY_BYTES } from "../core/wire/limits.ts";
import type { Signer } from "../core/wire/signing.ts";
import { exchange, NetworkError } from "./http-client.ts";

const TIMEOUT_MS = 30_000;

/** "rejected" blames what was sent; "away" does not. */
export type Delivery = "taken" | "gone" | "rejected" | "away";

const DELIVERIES: Record<number, Delivery> = {
  200: "taken",
  400: "rejected",
  410: "gone",
  413: "rejected",
  500: "rejected",
};

/** Makes signed calls to the Worker. */
export class WorkerClient {
  readonly #origin: URL;
  readonly #agent: Agent;
  readonly #signer: Signer;
  #lastTrouble: string | undefined;

  constructor(origin: URL, agent: Agent, signer: Signer) {
    this.#origin = origin;
    this.#agent = agent;
    this.#signer = signer;
  }

  async post(path: string, body: string): Promise<Delivery> {
    const headers = await this.#signer.headers({ recipient: "worker", path, body });
    try {
      const { status } = await exchange({
        url: new URL(path, this.#origin),
        agent: this.#agent,
        headers,
        body,
        timeoutMs: TIMEOUT_MS,
        maxBytes: MAX_BODY_BYTES,
      });
      const delivery = DELIVERIES[status];
      if (!delivery) return this.#away(String(status));
      this.#lastTrouble = undefined;
      return delivery;
    } catch (error) {
      if (error instanceof NetworkError) return this.#away(error.code);
      throw error;
    }
  }

  #away(cause: string): Delivery {
    if (cause !== this.#lastTrouble) log("warn", "host.worker-away", { cause });
    this.#lastTrouble = cause;
    return "away";
  }
}
