import type { Timings } from "./timings.ts";

/** Resolves after `ms`, or as soon as `signal` aborts. */
export function pause(ms: number, signal: AbortSignal): Promise<void> {
  return new Promise((resolve) => {
    if (signal.aborted) return resolve();
    const timer = setTimeout(finish, ms);
    signal.addEventListener("abort", finish);
    function finish(): void {
      clearTimeout(timer);
      signal.removeEventListener("abort", finish);
      resolve();
    }
  });
}

/** Settles as `work` does, or resolves with undefined after `ms`. The work is not cancelled. */
export async function within<Result>(
  ms: number,
  work: Promise<Result>,
): Promise<Result | undefined> {
  const timeout = Promise.withResolvers<undefined>();
  const timer = setTimeout(() => timeout.resolve(undefined), ms);
  try {
    return await Promise.race([work, timeout.promise]);
  } finally {
    clearTimeout(timer);
  }
}

/** Doubles with each failure in a row, less a random part so that connections spread out. */
export function reconnectDelay(failures: number, timings: Timings): number {
  const ceiling = Math.min(timings.reconnect * 2 ** (failures - 1), timings.longestReconnect);
  return ceiling * (0.5 + Math.random() / 2);
}

/** A tenth of the time that the Worker has been away, so that a short absence costs little more. */
export function workerRetryDelay(awayMs: number): number {
  const longest = awayMs < 5 * 60_000 ? 2000 : 15_000;
  return Math.min(Math.max(awayMs / 10, 50), longest);
}

/** Runs a bounded number of tasks at once, in the order given. */
export class Turnstile {
  readonly #waiting: (() => void)[] = [];
  #free: number;

  constructor(width = 1) {
    this.#free = width;
  }

  async run<Result>(task: () => Promise<Result>): Promise<Result> {
    if (this.#free > 0) this.#free--;
    else await new Promise<void>((resolve) => this.#waiting.push(resolve));
    try {
      return await task();
    } finally {
      const next = this.#waiting.shift();
      if (next) next();
      else this.#free++;
    }
  }
}
