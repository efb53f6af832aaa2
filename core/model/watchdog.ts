/** Aborts an attempt that stays silent, or runs, for too long. */
export class Watchdog {
  readonly #controller = new AbortController();
  readonly signal = this.#controller.signal;
  /** Which limit was passed, once one has been. */
  complaint: string | undefined;
  readonly #overallMs: number;
  readonly #deadline: number;
  #timer: ReturnType<typeof setTimeout> | undefined;

  constructor(overallMs: number) {
    this.#overallMs = overallMs;
    this.#deadline = Date.now() + overallMs;
  }

  /** Allows `ms` from now, or what is left of the overall limit. */
  allow(ms: number): void {
    this.stop();
    const left = this.#deadline - Date.now();
    this.#timer = setTimeout(
      () => {
        this.complaint =
          left < ms
            ? `The model had not finished after ${this.#overallMs / 1000} s.`
            : `The model wrote nothing for ${ms / 1000} s.`;
        this.#controller.abort();
      },
      Math.min(ms, left),
    );
  }

  stop(): void {
    if (this.#timer !== undefined) clearTimeout(this.#timer);
  }
}
