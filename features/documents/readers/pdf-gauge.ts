import { READ_LIMITS } from "../limits.ts";
import { meter, tooLarge } from "./unreadable.ts";

/** What one PDF has cost. PDF.js sets no limits, so pdf-plugin.mjs makes it report here. */
export class Gauge {
  /** Files are read one at a time. */
  static current: Gauge;

  readonly #deadline = Date.now() + READ_LIMITS.pdfMs;
  readonly #countUnpacked = meter("unpackedBytes");
  readonly #countDrawings = meter("pdfDrawings");
  #excess: unknown;

  /** A stream that has filled its buffer asks for one of twice the size. */
  grow(filled: number, wanted: number): void {
    this.check(() => {
      if (wanted > READ_LIMITS.pdfStreamBytes) throw tooLarge("pdfStreamBytes");
      // These halves add up to no more than the stream's length, and at least half of it.
      this.#countUnpacked(filled / 2);
    });
  }

  draw(): void {
    this.check(() => this.#countDrawings(1));
  }

  /** PDF.js carries on after an error, so a limit that was passed once is thrown at every check. */
  check(count?: () => void): void {
    if (this.#excess) throw this.#excess;
    try {
      count?.();
      if (Date.now() > this.#deadline) throw tooLarge("pdfMs");
    } catch (error) {
      this.#excess = error;
      throw error;
    }
  }
}
