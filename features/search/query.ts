import { fold, partsOf, stemOf, wordsIn } from "../../core/text/words.ts";

const MAX_PHRASES = 12;
const MAX_PARTS = 16;
const EXCERPT_LENGTH = 300;

/** One thing to look for, in FTS5's syntax. `loose` also finds a word's other endings. */
export interface Phrase {
  exact: string;
  loose?: string;
}

/** Terms hold only letters and digits, so nothing that is typed can act as search syntax. */
export function phrasesOf(query: string): Phrase[] {
  const all = wordsIn(query);
  // A lone kana is a particle or an ending.
  const words = all.filter(({ text, script }) => script !== "unspaced" || text.length > 1);
  const phrases = (words.length > 0 ? words : all).flatMap((word): Phrase[] => {
    const parts = partsOf(word).map((part) => `"${part}"`);
    if (word.script === "dense") return parts.map((exact) => ({ exact }));
    const exact = `(${parts.slice(0, MAX_PARTS).join(" AND ")})`;
    if (word.script === "unspaced" || !/^\D{4,}$/.test(word.text)) return [{ exact }];
    const stem = stemOf(word.text, Math.max(5, word.text.length - 2));
    return [{ exact, loose: `(${exact} OR "${stem}"*)` }];
  });
  return [...new Map(phrases.map((it) => [it.exact, it])).values()].slice(0, MAX_PHRASES);
}

/** The part of a long text around the longest of the query's words that it holds. */
export function excerptOf(text: string, query: string): string {
  const line = text.replace(/\s+/g, " ").trim();
  if (line.length <= EXCERPT_LENGTH) return line;
  const folded = fold(line);
  const words = wordsIn(query).toSorted((one, other) => other.text.length - one.text.length);
  const wanted = [...words.map((word) => word.text), ...words.flatMap(partsOf)];
  const found = wanted.flatMap((word) => [word, stemOf(word, 5)]).map((it) => folded.indexOf(it));
  // Folding changes a text's length, about evenly.
  const place = ((found.find((at) => at >= 0) ?? 0) * line.length) / Math.max(folded.length, 1);
  const start = Math.max(0, Math.round(place - EXCERPT_LENGTH / 3));
  const end = start + EXCERPT_LENGTH;
  const excerpt = line.slice(start, end).toWellFormed();
  return `${start > 0 ? "…" : ""}${excerpt}${end < line.length ? "…" : ""}`;
}
