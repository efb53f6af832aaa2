import { wordsIn } from "../../core/text/words.ts";

const STEM_LENGTH = 5;
const MAX_TERMS = 120;

/** Cutting words short is a stemmer for every language: "allergy" meets "allergic". */
export function termsOf(text: string): string[] {
  const terms = wordsIn(text).flatMap(({ terms: own, isUnspaced }) => {
    if (isUnspaced) return [...own, ...own.map((pair) => Array.from(pair)[0] ?? "")];
    return own.map((word) =>
      /\d/.test(word) ? word : word.replace(/(?<=..)s$/, "").slice(0, STEM_LENGTH),
    );
  });
  return [...new Set(terms)].slice(0, MAX_TERMS);
}

/** Orders facts by the terms that they share with a question, a rare term counting for more. */
export function rank(hitsPerTerm: number[][]): number[] {
  const scores = new Map<number, number>();
  for (const hits of hitsPerTerm) {
    for (const fact of hits) scores.set(fact, (scores.get(fact) ?? 0) + 1 / hits.length);
  }
  return [...scores].toSorted(([a, one], [b, other]) => other - one || b - a).map(([fact]) => fact);
}
