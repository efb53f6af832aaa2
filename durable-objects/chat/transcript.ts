import type { MessageEvent } from "../../core/delivery.ts";
import { MINUTE } from "../../core/time/wait.ts";
import { stampOf } from "../../core/time/zone.ts";
import type { Entry, Said, Step } from "../../core/turn/entries.ts";
import type { Store } from "../../features/store.ts";

/** The most of earlier turns that a request carries. */
const HISTORY_ROWS = 400;
const HISTORY_CHARACTERS = 120_000;
/** Edits and deletions come within days, so only this many entries are searched for a target. */
const RECENT_ROWS = 2000;
const LATE_AFTER_MS = 5 * MINUTE;

/** An "aside" is a message that was kept as context and not answered. */
type Kind = "said" | "aside" | "step";

interface Row {
  seq: number;
  turn: number;
  agent: string;
  kind: Kind;
  person: string | null;
  ref: string | null;
  text: string;
  details: string;
}

export type Located = Omit<Row, "text" | "details"> & { entry: Entry };

export interface TurnKey {
  id: number;
  agent: string;
}

/** What was said and done in a chat. Reads go back from the end, so its length costs nothing. */
export class Transcript {
  constructor(private readonly store: Store) {}

  addMessage(turn: number, message: MessageEvent): void {
    const { text, quote, forwarded, amends, speaker, at, isInGroup } = message;
    const stamp = stampOf(at, speaker.timezone);
    const isLate = Date.now() - at > LATE_AFTER_MS;
    const late = isLate && `it reached you late, at ${stampOf(Date.now(), speaker.timezone)}`;
    const said: Said = {
      role: "user",
      text,
      label: isInGroup ? `${stamp}; from ${JSON.stringify(speaker.name)}` : stamp,
      note: [message.note, late].filter(Boolean).join("; ") || undefined,
      quote,
      forwarded: forwarded || undefined,
      amends,
    };
    const kind = message.wantsAnswer ? "said" : "aside";
    this.#insert({ id: turn, agent: message.agent }, kind, said, at, speaker.id, message.ref);
  }

  addStep(turn: TurnKey, step: Step): number {
    return this.#insert(turn, "step", step, Date.now());
  }

  replace(seq: number, { text, ...details }: Entry): void {
    const query = "UPDATE transcript SET text = ?, details = ? WHERE seq = ?";
    this.store.run(query, text, JSON.stringify(details), seq);
  }

  remove(seq: number): void {
    this.store.run("DELETE FROM transcript WHERE seq = ?", seq);
  }

  /** One turn's entries, oldest first. */
  of(turn: number): Located[] {
    const found: Located[] = [];
    for (const row of this.#newestFirst()) {
      if (row.turn < turn) break;
      if (row.turn === turn) found.push(locate(row));
    }
    return found.toReversed();
  }

  /** The agent's turns before this one in the same conversation, oldest first, each whole. */
  history({ id, agent }: TurnKey): Entry[][] {
    const floor = this.floorOf(id);
    const turns = new Map<number, Entry[]>();
    let [rows, characters] = [0, 0];
    for (const row of this.#newestFirst()) {
      if (row.turn <= floor) break;
      if (row.turn >= id || row.agent !== agent) continue;
      characters += row.text.length + row.details.length;
      if (++rows > HISTORY_ROWS || characters > HISTORY_CHARACTERS) {
        turns.delete(row.turn);
        break;
      }
      turns.set(row.turn, [locate(row).entry, ...(turns.get(row.turn) ?? [])]);
    }
    return [...turns.values()].toReversed();
  }

  /** The latest message that was answered, or tried to be, in the present conversation. */
  lastAsked(): Located | undefined {
    const floor = this.floorOf(Infinity);
    for (const row of this.#newestFirst()) {
      if (row.turn <= floor) break;
      if (row.kind === "said") return locate(row);
    }
    return undefined;
  }

  /** Every entry that holds the person's message `ref`: the original, and each edit of it. */
  withRef(ref: string, person: string | undefined): Located[] {
    const rows = this.store.all<Row>(
      `SELECT * FROM transcript WHERE seq > (SELECT max(seq) FROM transcript) - ?1
       AND ref = ?2 AND (?3 IS NULL OR person = ?3)`,
      RECENT_ROWS,
      ref,
      person,
    );
    return rows.map(locate);
  }

  /** Makes later asides part of a turn, so that it can go on. */
  reopen({ turn, seq }: Located): void {
    this.store.run("UPDATE transcript SET turn = ? WHERE seq > ?", turn, seq);
  }

  /** Turns that begin after inbox event `seq` see nothing from before it. */
  startOver(seq: number): void {
    this.store.kv.put("floors", [...this.#floors().slice(-50), seq]);
  }

  floorOf(turn: number): number {
    return this.#floors().findLast((floor) => floor < turn) ?? 0;
  }

  #floors(): number[] {
    return this.store.kv.get<number[]>("floors") ?? [];
  }

  /** Reads in growing pages, since most callers stop within a few rows. */
  *#newestFirst(): Generator<Row> {
    const query = "SELECT * FROM transcript WHERE seq < ? ORDER BY seq DESC LIMIT ?";
    let before = Number.MAX_SAFE_INTEGER;
    for (let size = 8; size <= RECENT_ROWS; size *= 4) {
      const rows = this.store.all<Row>(query, before, size);
      yield* rows;
      if (rows.length < size) return;
      before = rows.at(-1)?.seq ?? 0;
    }
  }

  #insert(
    turn: TurnKey,
    kind: Kind,
    entry: Entry,
    at: number,
    person?: string,
    ref?: string,
  ): number {
    const { text, ...details } = entry;
    const added = this.store.one<{ seq: number }>(
      `INSERT INTO transcript (turn, agent, kind, person, ref, at, text, details)
       VALUES (?, ?, ?, ?, ?, ?, ?, ?) RETURNING seq`,
      turn.id,
      turn.agent,
      kind,
      person,
      ref,
      at,
      text,
      JSON.stringify(details),
    );
    return added?.seq ?? 0;
  }
}

function locate({ text, details, ...row }: Row): Located {
  return { ...row, entry: { ...JSON.parse(details), text } };
}
