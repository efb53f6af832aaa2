import { RpcTarget } from "cloudflare:workers";
import type { Actor } from "../../core/policy/actor.ts";
import { type Entry, outsideWords, withoutOutside } from "../../core/turn/entries.ts";
import type { Archive } from "../../features/search/actions.ts";
import { excerptOf, type Hit, type SearchIndex } from "../../features/search/search-index.ts";
import type { Store } from "../../features/store.ts";
import type { Located, Transcript, TurnKey } from "./transcript.ts";

/** The most of earlier turns that a request carries, should summaries keep failing. */
const MAX_ROWS = 1000;
const MAX_CHARACTERS = 120_000;
/** The most of a group's chatter that a request carries. It is searchable, and never summarised. */
const MAX_ASIDES = 50;
const HITS = 10;

/** Stands in for the turns of one conversation up to `upTo`, which stay in the transcript. */
export interface Summary {
  floor: number;
  agent: string;
  upTo: number;
  /** When the oldest message that it draws on was heard. */
  heard: number;
  text: string;
}

export interface Window {
  summary?: Summary;
  /** Oldest first, each whole. */
  turns: Located[][];
}

/** A chat's past as someone may see it: the agent's own part, and in a group only since they joined. */
export class History extends RpcTarget implements Archive {
  /** Counts edits and deletions. */
  revisions = 0;

  constructor(
    private readonly store: Store,
    private readonly transcript: Transcript,
    private readonly index: SearchIndex,
    private readonly openTurn: () => number | undefined,
  ) {
    super();
  }

  /** What comes before a turn in its conversation. */
  before({ id, agent }: Omit<TurnKey, "heard">, since = 0): Window {
    const floor = this.transcript.floorOf(id);
    const stored = this.summary;
    const fits =
      stored?.floor === floor &&
      stored.agent === agent &&
      stored.heard >= since &&
      stored.upTo < id;
    const summary = fits ? stored : undefined;

    const turns = new Map<number, Located[]>();
    let [rows, characters, asides] = [0, 0, 0];
    for (const located of this.transcript.newestFirst()) {
      const { turn, kind, heard, size } = located;
      if (turn <= (summary?.upTo ?? floor)) break;
      if (turn >= id || located.agent !== agent || (kind === "aside" && ++asides > MAX_ASIDES))
        continue;
      characters += size;
      if (heard < since || ++rows > MAX_ROWS || characters > MAX_CHARACTERS) {
        turns.delete(turn);
        break;
      }
      turns.set(turn, [located, ...(turns.get(turn) ?? [])]);
    }
    return { summary, turns: [...turns.values()].toReversed() };
  }

  get summary(): Summary | undefined {
    return this.store.kv.get<Summary>("summary");
  }

  set summary(summary: Summary | undefined) {
    if (summary) this.store.kv.put("summary", summary);
    else this.store.kv.delete("summary");
  }

  /** What was changed or taken back must not live on in a summary, written or being written. */
  noteRevised(turn: number): void {
    if (turn <= (this.summary?.upTo ?? 0)) this.summary = undefined;
    this.revisions++;
  }

  search({ agent, since = 0, person }: Actor, query: string): Hit[] {
    if (!agent) return [];
    const visible = { agent: agent.id, since, exceptTurn: this.openTurn() };
    return this.index.find(query, visible, HITS).flatMap(({ seq, matches }) => {
      const { entry, at, person: author } = this.transcript.at(seq) ?? {};
      if (!entry || at === undefined) return [];
      const said = entry.role === "user" ? entry : undefined;
      const from = said?.name
        ? author === person.id && said.name === "someone"
          ? "you"
          : said.name
        : agent.name;
      return { at, from, text: excerptOf(entry.text, query), matches, isOutside: said?.isOutside };
    });
  }

  reread({ agent, since = 0 }: Actor, ids: number[]): string[] {
    return ids.flatMap((id) => {
      const located = this.transcript.at(id);
      return located && located.agent === agent?.id && located.heard >= since
        ? outsideWords(located.entry)
        : [];
    });
  }
}

/**
 * A window as the model reads it. Outside content is put away once a turn has been answered with
 * it, so only the chatter since the last answer keeps any.
 */
export function forModel({ summary, turns }: Window): Entry[][] {
  const lastAnswered = turns.findLastIndex((turn) => turn.some(({ kind }) => kind !== "aside"));
  const entries = turns.map((turn, index) =>
    turn.map(({ entry, seq }) => (index > lastAnswered ? entry : withoutOutside(entry, seq))),
  );
  if (!summary) return entries;
  const label = "your summary of the conversation so far; search finds the exact words";
  return [[{ role: "user", label, text: summary.text }], ...entries];
}
