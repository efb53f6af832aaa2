/** Scripts with no spaces between words, or with endings joined on. A change of script is a break. */
const PIECE =
  /(\p{sc=Han}+|\p{sc=Hangul}+)|(\p{scx=Katakana}+|\p{sc=Hiragana}+|[\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}]+)|[^\p{sc=Han}\p{sc=Hangul}\p{scx=Katakana}\p{sc=Hiragana}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}]+/gu;
/** Accents, vowel points and ornaments, which people leave out when they search. */
const OPTIONAL_MARKS = /[\u0300-\u036f\u0591-\u05bd\u05c1\u05c2\u064b-\u065f]|\u0640|\p{VS}/gu;
/** Letters that Unicode does not take apart, and what people type in their place. */
const PLAIN: Record<string, string> = {
  ß: "ss",
  æ: "ae",
  œ: "oe",
  ø: "o",
  ł: "l",
  đ: "d",
  ı: "i",
  ς: "σ",
  ة: "ه",
  ى: "ي",
  ی: "ي",
  ک: "ك",
};
const UNPLAIN = new RegExp(`[${Object.keys(PLAIN).join("")}]`, "g");
const ARABIC_ARTICLE = /^(?:[وفبك]?ال|لل)(?=...)/;
const WORD = /[\p{L}\p{N}\p{M}]+/gu;
const MAX_WORD_LENGTH = 40;

export interface Word {
  text: string;
  /** In a "dense" run one character can be a word, and in an "unspaced" run it is only a sound. */
  script: "spaced" | "unspaced" | "dense";
}

/** Lower case, without accents, in one form of each character. */
export function fold(text: string): string {
  return text
    .normalize("NFKD")
    .replace(OPTIONAL_MARKS, "")
    .normalize()
    .toLowerCase()
    .replace(UNPLAIN, (letter) => PLAIN[letter] ?? letter);
}

/** Splits text in any language into words, or into runs where it does not mark them. */
export function wordsIn(text: string): Word[] {
  return (fold(text).match(WORD) ?? []).flatMap((run) =>
    Array.from(run.matchAll(PIECE), ([piece, dense, unspaced]): Word => {
      if (dense ?? unspaced) return { text: piece, script: dense ? "dense" : "unspaced" };
      const word = piece.replace(ARABIC_ARTICLE, "").slice(0, MAX_WORD_LENGTH).toWellFormed();
      return { text: word, script: "spaced" };
    }),
  );
}

/** What a text must hold to hold the word: the word, or a run's overlapping pairs of characters. */
export function partsOf({ text, script }: Word): string[] {
  const characters = script === "spaced" ? [] : Array.from(text);
  if (characters.length < 2) return [text];
  return characters.slice(1).map((character, at) => characters[at] + character);
}

/** All that a word can be found by. */
export function termsOf(word: Word): string[] {
  return word.script === "dense" ? [...partsOf(word), ...Array.from(word.text)] : partsOf(word);
}

/** A spaced word's first letters without a last vowel, which is a stemmer for most languages. */
export function stemOf(word: string, length: number): string {
  if (/\d/.test(word)) return word;
  const start = word.replace(/(?<=...)s$/, "").slice(0, length);
  return start.replace(/(?<=...)[aeiouyаеиоуыьэюяіїєه]$/, "").toWellFormed();
}

/** Splits what someone typed as several items. A comma inside a number separates nothing. */
export function itemsIn(typed: string): string[] {
  const items = typed.split(/[;\n\t，、；،]|(?<!\d),|,(?!\d)/);
  return items.map((item) => item.replace(/^\s*[-*•]\s/, "").trim()).filter(Boolean);
}
