import { withoutOutside } from "../../core/turn/entries.ts";
import { summarise } from "../../core/turn/summarise.ts";
import type { Chore } from "../../features/chore.ts";
import type { Size, Window } from "./history.ts";
import { modelAccess } from "./model-access.ts";
import type { Parts } from "./parts.ts";
import type { Located } from "./transcript.ts";

/** A window past either figure is summarised, down to the second pair, the third at a time. */
const FULL: Size = { rows: 120, characters: 40_000 };
const KEPT: Size = { rows: 24, characters: 10_000 };
const AT_ONCE: Size = { rows: 400, characters: 60_000 };
/** How far back a summary starts, after a run of failures or when the last had to go. */
const REACH: Size = { rows: 1000, characters: 500_000 };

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
  consider(window: Window, wish: Wish): void {
    if (!isFull(window)) return;
    const state = this.#state;
    this.#save(state.skip > 0 ? { ...state, skip: state.skip - 1 } : { ...state, wish });
  }

  due(): number | undefined {
    return this.#state.wish ? 0 : undefined;
  }

  async work(): Promise<void> {
    const { wish, failures } = this.#state;
    if (!wish) return;
    const { history, store, turns } = this.parts;
    const id = turns.open?.id ?? Number.MAX_SAFE_INTEGER;
    const window = history.before({ id, agent: wish.agent }, 0, REACH);
    const taken = isFull(window) ? oldestOf(window.turns, failures) : [];
    if (taken.length === 0) return void store.kv.delete("summarising");

    // Counted as failed until it is not, so that a crash cannot make it spend in a loop.
    this.#save({ failures: failures + 1, skip: Math.min(2 ** failures, 50) });
    if (await this.#advance(wish, window, taken)) this.#save({ wish, failures: 0, skip: 0 });
  }

  async #advance({ agent, person }: Wish, { summary }: Window, taken: Located[]): Promise<boolean> {
    const { history, transcript, workspace } = this.parts;
    const { revisions } = history;
    const targets = await workspace.models.targetsFor(agent, true);
    if (targets.length === 0) return false;
    const model = modelAccess(this.parts, targets, { person, isSummary: true });
    const entries = taken.map(({ entry, seq }) => withoutOutside(entry, seq));
    const text = await summarise(model, summary?.text, entries);
    if (text === undefined || history.revisions !== revisions) return false;

    const upTo = Math.max(...taken.map(({ turn }) => turn));
    const heard = Math.min(summary?.heard ?? Infinity, ...taken.map((it) => it.heard));
    history.summary = { floor: transcript.floorOf(upTo), agent, upTo, heard, text };
    return true;
  }

  get #state(): SummaryState {
    return this.parts.store.kv.get<SummaryState>("summarising") ?? { failures: 0, skip: 0 };
  }

  #save(state: SummaryState): void {
    this.parts.store.kv.put("summarising", state);
  }
}

function isFull({ turns, isCut }: Window): boolean {
  return isCut === true || countWithin(turns, FULL) < turns.length;
}

/** What one summary takes in. It is less after a failure, in case the model's context is small. */
function oldestOf(turns: Located[][], failures: number): Located[] {
  const older = turns.slice(0, -Math.max(1, countWithin(turns.toReversed(), KEPT)));
  const characters = AT_ONCE.characters / 2 ** Math.min(failures, 3);
  return older.slice(0, Math.max(1, countWithin(older, { ...AT_ONCE, characters }))).flat();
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
