/** Scripts with no spaces between words, or with endings joined on. They are indexed in pairs. */
const UNSPACED =
  /([\p{scx=Han}\p{scx=Hiragana}\p{scx=Katakana}\p{sc=Hangul}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}]+)/u;
/** Accents and vowel points, which people leave out when they search. */
const OPTIONAL_MARKS = /[\u0300-\u036f\u0591-\u05c7\u064b-\u065f]/g;
const WORD = /[\p{L}\p{N}\p{M}]+/gu;
const MAX_WORD_LENGTH = 40;

/** A word, or for an unspaced script a run of overlapping pairs of characters. */
export interface Word {
  terms: string[];
  isUnspaced: boolean;
}

/** Lower case, without accents, in one form of each character. */
export function fold(text: string): string {
  return text.normalize("NFKD").replace(OPTIONAL_MARKS, "").normalize().toLowerCase();
}

/** Splits text in any language into what is indexed and searched for. */
export function wordsIn(text: string): Word[] {
  return (fold(text).match(WORD) ?? []).flatMap((run) =>
    run.split(UNSPACED).flatMap((piece, index): Word[] => {
      if (!piece) return [];
      if (index % 2 === 0) return [{ terms: [piece.slice(0, MAX_WORD_LENGTH)], isUnspaced: false }];
      const characters = Array.from(piece);
      // The last character stands alone, so that every character starts some term.
      const terms = characters.map((character, at) => character + (characters[at + 1] ?? ""));
      return [{ terms, isUnspaced: true }];
    }),
  );
}

/** Splits what someone typed as several items. A comma inside a number separates nothing. */
export function itemsIn(typed: string): string[] {
  const items = typed.split(/[;\n\t，、；،]|(?<!\d),|,(?!\d)/);
  return items.map((item) => item.replace(/^\s*[-*•]\s/, "").trim()).filter(Boolean);
}
