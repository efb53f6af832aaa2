import type { Chore } from "../../features/chore.ts";

/** Stopped turns whose tool still runs. This keeps the object up until each has noted its end. */
export class Stragglers implements Chore {
  readonly #running = new Map<number, Promise<unknown>>();

  add(turn: number, attempt: Promise<unknown>): void {
    const ended = Promise.allSettled([attempt]).then(() => this.#running.delete(turn));
    this.#running.set(turn, ended);
  }

  has(turn: number | undefined): boolean {
    return turn !== undefined && this.#running.has(turn);
  }

  due(): number | undefined {
    return this.#running.size > 0 ? 0 : undefined;
  }

  async work(): Promise<void> {
    await Promise.all(this.#running.values());
  }
}
