import { stemOf, termsOf, wordsIn } from "../../core/text/words.ts";

/** Short enough for "allergy" to meet "allergic". */
const STEM_LENGTH = 5;
const TERMS_PER_FACT = 400;
const TERMS_PER_QUESTION = 64;
/** How many entries of the index one question may read, however many facts there are. */
const HITS_PER_QUESTION = 1500;

function stemsOf(text: string): string[] {
  const stems = wordsIn(text).flatMap((word) =>
    word.script === "spaced" ? stemOf(word.text, STEM_LENGTH) : termsOf(word),
  );
  return [...new Set(stems)];
}

export function termsOfFact(fact: string): string[] {
  return stemsOf(fact).slice(0, TERMS_PER_FACT);
}

/** A long message says what it wants at its start or at its end. */
export function lookupFor(question: string): { terms: string[]; hitsPerTerm: number } {
  const all = stemsOf(question);
  const terms = all.toSpliced(TERMS_PER_QUESTION / 2, all.length - TERMS_PER_QUESTION);
  return { terms, hitsPerTerm: Math.floor(HITS_PER_QUESTION / Math.max(terms.length, 4)) };
}

/** Orders facts by the terms that they share with a question, a rare term counting for more. */
export function rank(factsPerTerm: number[][], hitsPerTerm: number): number[] {
  const scores = new Map<number, number>();
  for (const facts of factsPerTerm) {
    const weight = Math.log((hitsPerTerm + 1) / facts.length);
    for (const fact of facts) scores.set(fact, (scores.get(fact) ?? 0) + weight);
  }
  return [...scores].toSorted(([a, one], [b, other]) => other - one || b - a).map(([fact]) => fact);
}
