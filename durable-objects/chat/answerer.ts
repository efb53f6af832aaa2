import { journalOf } from "../../core/turn/entries.ts";
import type { Chore } from "../../features/chore.ts";
import { Attempt } from "./attempt.ts";
import { overhear } from "./media/arriving.ts";
import type { Parts } from "./parts.ts";
import type { Summariser } from "./summariser.ts";

/** Works on the chat's open turn, or begins the next. */
export class Answerer implements Chore {
  constructor(
    private readonly parts: Parts,
    private readonly summariser: Summariser,
  ) {}

  due(): number | undefined {
    const { turns, stragglers, guard } = this.parts;
    // A stopped turn that is retried must first learn how its tool ended.
    return turns.hasWork && !stragglers.has(turns.open?.id) ? guard.heldUntil : undefined;
  }

  async work(): Promise<void> {
    const { turns, stragglers } = this.parts;
    const { turn, isNew } = turns.next();
    if (!turn) return overhear(this.parts);
    const signal = turns.startAttempt();
    const attempt = new Attempt(this.parts, turn, signal).run(isNew && !turn.job);
    // A model call ends when it is aborted. A tool may not, and the next turn must not wait for it.
    const leftBehind = Promise.withResolvers<undefined>();
    signal.addEventListener("abort", () => {
      if (!this.#isInTool(turn.id)) return;
      stragglers.add(turn.id, attempt);
      leftBehind.resolve(undefined);
    });
    try {
      const window = await Promise.race([attempt, leftBehind.promise]);
      if (window) this.summariser.consider(window, { agent: turn.agent, person: turn.speaker });
    } catch (error) {
      // Whoever aborted the attempt has already ended the turn or set it up to start again.
      if (!signal.aborted) throw error;
    }
  }

  #isInTool(turn: number): boolean {
    const entries = this.parts.transcript.of(turn).map(({ entry }) => entry);
    return journalOf(entries).some(({ state }) => state === "started");
  }
}
