import { withoutOutside } from "../../core/turn/entries.ts";
import { summarise } from "../../core/turn/summarise.ts";
import type { Chore } from "../../features/chore.ts";
import type { Window } from "./history.ts";
import { modelAccess } from "./model-access.ts";
import type { Parts } from "./parts.ts";
import type { Located } from "./transcript.ts";

interface Size {
  rows: number;
  characters: number;
}

/** A window past either figure is summarised, down to the second pair, the third at a time. */
const FULL: Size = { rows: 120, characters: 40_000 };
const KEPT: Size = { rows: 24, characters: 10_000 };
const AT_ONCE: Size = { rows: 400, characters: 60_000 };

interface Wish {
  agent: string;
  /** Whose budget pays. */
  person: string;
}

interface SummaryState {
  wish?: Wish;
  failures: number;
  /** How many more turns must pass before the next try. */
  skip: number;
}

/** Shortens a long conversation in the background. Only a turn sets it off, so idling is free. */
export class Summariser implements Chore {
  constructor(private readonly parts: Parts) {}

  /** Call when a turn ends, with the window that it had. */
  consider({ turns }: Window, wish: Wish): void {
    if (countWithin(turns, FULL) === turns.length) return;
    const state = this.#state;
    this.#save(state.skip > 0 ? { ...state, skip: state.skip - 1 } : { ...state, wish });
  }

  due(): number | undefined {
    return this.#state.wish ? 0 : undefined;
  }

  async work(): Promise<void> {
    const { wish, failures } = this.#state;
    if (!wish) return;
    // Counted as failed until it is not, so that a crash cannot make it spend in a loop.
    this.#save({ failures: failures + 1, skip: Math.min(2 ** failures, 50) });
    if (await this.#advance(wish)) this.parts.store.kv.delete("summarising");
  }

  async #advance({ agent, person }: Wish): Promise<boolean> {
    const { history, transcript, workspace, turns: chatTurns } = this.parts;
    const next = { id: chatTurns.open?.id ?? Number.MAX_SAFE_INTEGER, agent };
    const { summary, turns } = history.before(next);
    const older = turns.slice(0, -Math.max(1, countWithin(turns.toReversed(), KEPT)));
    const taken = older.slice(0, Math.max(1, countWithin(older, AT_ONCE))).flat();
    const [first, last] = [taken[0], taken.at(-1)];
    if (!first || !last) return true;

    const { revisions } = history;
    const floor = transcript.floorOf(next.id);
    const targets = await workspace.models.targetsFor(agent, true);
    if (targets.length === 0) return false;
    const entries = taken.map(({ entry, seq }) => withoutOutside(entry, seq));
    const text = await summarise(
      modelAccess(this.parts, targets, { person }),
      summary?.text,
      entries,
    );
    if (text === undefined || history.revisions !== revisions) return false;
    history.summary = { floor, agent, upTo: last.turn, heard: summary?.heard ?? first.heard, text };
    return true;
  }

  get #state(): SummaryState {
    return this.parts.store.kv.get<SummaryState>("summarising") ?? { failures: 0, skip: 0 };
  }

  #save(state: SummaryState): void {
    this.parts.store.kv.put("summarising", state);
  }
}

/** How many of the leading turns fit. */
function countWithin(turns: Located[][], most: Size): number {
  let [rows, characters] = [0, 0];
  const over = turns.findIndex((turn) => {
    rows += turn.length;
    characters += turn.reduce((sum, { size }) => sum + size, 0);
    return rows > most.rows || characters > most.characters;
  });
  return over < 0 ? turns.length : over;
}
