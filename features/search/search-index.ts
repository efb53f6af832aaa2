import { fold, wordsIn } from "../../core/text/words.ts";
import type { Store } from "../store.ts";

/** Entries are indexed in batches, which costs a message next to nothing. A search catches up. */
const BATCH = 64;
const MAX_WORDS = 12;
/** How many of a word's newest entries are weighed when no entry has every word. */
const CANDIDATES = 200;
const EXCERPT_LENGTH = 300;

export interface Hit {
  at: number;
  from: string;
  text: string;
  /** How many of the words it holds. */
  matches: number;
  isOutside?: boolean;
}

/** Which entries a search may return. */
export interface Visible {
  agent: string;
  since: number;
  /** The turn that is searching, which would only find itself. */
  exceptTurn?: number;
}

/** Finds a chat's transcript entries by their words, in any language. */
export class SearchIndex {
  constructor(private readonly store: Store) {}

  noteAdded(seq: number): void {
    if (seq % BATCH === 0) this.#catchUp();
  }

  /** Call after an entry's text has changed, or without `text` after it is gone. */
  noteChanged(seq: number, text?: string): void {
    if (seq > this.#indexedTo) return;
    this.store.run("DELETE FROM transcript_terms WHERE rowid = ?", seq);
    if (text !== undefined) return this.#index(seq, text);
    // The number of the newest entry is used again once it is deleted.
    const newest =
      this.store.one<{ seq: number | null }>("SELECT max(seq) AS seq FROM transcript")?.seq ?? 0;
    if (newest < this.#indexedTo) this.store.kv.put("indexedTo", newest);
  }

  /** Entries with every word, newest first. Failing that, those with the most and rarest. */
  find(query: string, visible: Visible, limit: number): { seq: number; matches: number }[] {
    this.#catchUp();
    const phrases = phrasesOf(query);
    if (phrases.length === 0) return [];
    const complete = this.#matching(phrases.join(" AND "), visible, limit);
    if (complete.length > 0 || phrases.length === 1) {
      return complete.map((seq) => ({ seq, matches: phrases.length }));
    }

    const scores = new Map<number, { matches: number; weight: number }>();
    for (const phrase of phrases) {
      const found = this.#matching(phrase, visible, CANDIDATES);
      for (const seq of found) {
        const { matches = 0, weight = 0 } = scores.get(seq) ?? {};
        scores.set(seq, { matches: matches + 1, weight: weight + 1 / found.length });
      }
    }
    return [...scores]
      .toSorted(([a, one], [b, other]) => other.weight - one.weight || b - a)
      .slice(0, limit)
      .map(([seq, { matches }]) => ({ seq, matches }));
  }

  #matching(expression: string, { agent, since, exceptTurn }: Visible, limit: number): number[] {
    const rows = this.store.all<{ seq: number }>(
      `SELECT seq FROM transcript_terms CROSS JOIN transcript ON seq = transcript_terms.rowid
       WHERE transcript_terms MATCH ? AND agent = ? AND heard >= ? AND turn IS NOT ?
       ORDER BY transcript_terms.rowid DESC LIMIT ?`,
      expression,
      agent,
      since,
      exceptTurn,
      limit,
    );
    return rows.map(({ seq }) => seq);
  }

  get #indexedTo(): number {
    return this.store.kv.get<number>("indexedTo") ?? 0;
  }

  #catchUp(): void {
    const query = "SELECT seq, text FROM transcript WHERE seq > ? ORDER BY seq";
    const rows = this.store.all<{ seq: number; text: string }>(query, this.#indexedTo);
    for (const { seq, text } of rows) this.#index(seq, text);
    if (rows.length > 0) this.store.kv.put("indexedTo", rows.at(-1)?.seq);
  }

  #index(seq: number, text: string): void {
    const terms = wordsIn(text).flatMap((word) => word.terms);
    this.store.run(
      "INSERT INTO transcript_terms (rowid, terms) VALUES (?, ?)",
      seq,
      terms.join(" "),
    );
  }
}

/** Terms hold only letters and digits, so nothing that is typed can act as search syntax. */
function phrasesOf(query: string): string[] {
  const phrases = wordsIn(query).flatMap(({ terms, isUnspaced }) => {
    if (isUnspaced)
      return terms.length > 1 ? terms.slice(0, -1).map((pair) => `"${pair}"`) : `"${terms[0]}"*`;
    // A longer word also finds its other endings.
    return terms.map((word) => (/^\D{4,}$/.test(word) ? `"${word}"*` : `"${word}"`));
  });
  return [...new Set(phrases)].slice(0, MAX_WORDS);
}

/** The part of a long text around the first of the query's words. */
export function excerptOf(text: string, query: string): string {
  const line = text.replace(/\s+/g, " ");
  if (line.length <= EXCERPT_LENGTH) return line;
  const folded = fold(line);
  const places = wordsIn(query).map(({ terms: [term = ""] }) => folded.indexOf(term));
  const start = Math.max(0, (places.find((place) => place >= 0) ?? 0) - EXCERPT_LENGTH / 3);
  const end = start + EXCERPT_LENGTH;
  return `${start > 0 ? "…" : ""}${line.slice(start, end).toWellFormed()}${end < line.length ? "…" : ""}`;
}
