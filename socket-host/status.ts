import { log } from "../core/log.ts";
import type { LinkStatus } from "../core/wire/host.ts";
import type { Database } from "./database.ts";
import type { Outages } from "./outages.ts";
import type { Timings } from "./timings.ts";
import { pause, workerRetryDelay } from "./waiting.ts";
import type { Delivery } from "./worker-client.ts";

export type Problem = NonNullable<LinkStatus["problem"]>;

/** The part of a status that only the channel knows. */
export interface Report extends Omit<LinkStatus, "seq" | "version" | "outages"> {
  /** True if messages reach the Worker without the host, whose absence is then no outage. */
  bypassesHost?: boolean;
}

export interface StatusOptions {
  connection: string;
  database: Database;
  outages: Outages;
  post(body: string): Promise<Delivery>;
  timings: Timings;
  signal: AbortSignal;
}

/** Keeps the Worker's view of one connection up to date, sending only the newest status. */
export class StatusReporter {
  readonly #options: StatusOptions;
  #version = 0;
  #report: Report | undefined;
  #unreachable: Problem | undefined;
  #unreachableTimer: NodeJS.Timeout | undefined;
  #latest = "";
  #unsent: string | undefined;
  #isSending = false;

  constructor(options: StatusOptions) {
    this.#options = options;
    options.signal.addEventListener("abort", () => clearTimeout(this.#unreachableTimer));
  }

  /** Runs `apply`, and names `version` in every status from then on. */
  follow(version: number, apply: () => void): void {
    this.#version = version;
    apply();
    this.#publish();
  }

  report(report: Report): void {
    const { connection, signal } = this.#options;
    if (signal.aborted) return;
    const { state, problem } = report;
    const previous = this.#report;
    this.#report = report;
    if (state !== previous?.state) this.#enter(report);
    if (state !== previous?.state || problem?.code !== previous.problem?.code) {
      log("info", "host.link", { connection, state, problem: problem?.code });
    }
    this.#publish();
  }

  #enter({ state, bypassesHost }: Report): void {
    const { outages, timings } = this.#options;
    if (state === "connected") outages.markUp(!bypassesHost);
    else outages.markDown();

    clearTimeout(this.#unreachableTimer);
    this.#unreachable = undefined;
    if (state !== "reconnecting") return;
    const since = Date.now();
    this.#unreachableTimer = setTimeout(() => {
      this.#unreachable = { code: "unreachable", since };
      this.#publish();
    }, timings.unreachableAfter);
  }

  #publish(): void {
    if (!this.#report) return;
    const { database, outages } = this.#options;
    const { bypassesHost: _, ...report } = this.#report;
    const status: Omit<LinkStatus, "seq"> = {
      ...report,
      problem: report.problem ?? this.#unreachable,
      version: this.#version,
      outages: outages.list,
    };
    const text = JSON.stringify(status);
    if (text === this.#latest) return;
    this.#latest = text;

    // The clock keeps it rising after a lost volume, and the stored value if the clock steps back.
    const seq = Math.max(Date.now(), (database.fact("statusSeq") ?? 0) + 1);
    database.setFact("statusSeq", seq);
    this.#unsent = JSON.stringify({ seq, ...status });
    if (!this.#isSending) void this.#send();
  }

  async #send(): Promise<void> {
    const { signal } = this.#options;
    let awaySince: number | undefined;
    this.#isSending = true;
    while (this.#unsent && !signal.aborted) {
      const body = this.#unsent;
      const delivery = await this.#options.post(body);
      if (delivery === "taken" || delivery === "gone") {
        awaySince = undefined;
        if (this.#unsent === body) this.#unsent = undefined;
      } else {
        awaySince ??= Date.now();
        await pause(workerRetryDelay(Date.now() - awaySince), signal);
      }
    }
    this.#isSending = false;
  }
}
