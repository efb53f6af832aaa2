import { EventEmitter, once } from "node:events";
import { PATIENCE_MS } from "../support/patience.ts";

/** Everything that has arrived so far, with a cursor for reading it in order. */
export class Feed<Item> {
  readonly items: Item[] = [];
  readonly #arrivals = new EventEmitter().setMaxListeners(0);
  readonly #what: string;
  #read = 0;

  constructor(what: string) {
    this.#what = what;
  }

  push(item: Item): void {
    this.items.push(item);
    this.#arrivals.emit("item");
  }

  /** The oldest item that has not been read yet. */
  async next(timeoutMs = PATIENCE_MS): Promise<Item> {
    // Made here so that its stack names the test that waited.
    const late = new Error(`No ${this.#what} came within ${timeoutMs} ms`);
    const signal = AbortSignal.timeout(timeoutMs);
    while (this.#read === this.items.length) {
      await once(this.#arrivals, "item", { signal }).catch(() => Promise.reject(late));
    }
    return this.items[this.#read++]!;
  }
}
