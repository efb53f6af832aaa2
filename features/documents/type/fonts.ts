import { create, type Font } from "fontkit";
import { Refusal } from "../../../core/refusal.ts";
import type { FontFiles } from "../font-files.ts";
import type { Span } from "./span.ts";

/** In the order tried. Each is a dependency under `@expo-google-fonts`, which the build copies. */
const FAMILIES: [name: string, isFor: (letter: string, span: Span) => boolean][] = [
  ["NotoSansArabic", (letter) => /\p{scx=Arabic}/u.test(letter)],
  ["NotoSansHebrew", (letter) => /\p{sc=Hebrew}/u.test(letter)],
  ["NotoSansDevanagari", (letter) => /[\p{sc=Devanagari}।॥]/u.test(letter)],
  ["NotoSansThai", (letter) => /[\p{sc=Thai}฿]/u.test(letter)],
  ["NanumGothic", (letter) => /^\p{sc=Hangul}/u.test(letter)],
  ["NotoSansMono", (_, span) => span.code === true],
  ["NotoSans", (letter) => !letter.includes("\u20e3")],
  ["NotoEmoji", (letter) => /\p{Emoji}/u.test(letter)],
  // It has the arrows and signs that Noto Sans lacks, and a thirtieth of the next one's size.
  ["NotoSansMono", (letter) => /^\p{S}/u.test(letter)],
  ["NotoSansSC", () => true],
];

const INVISIBLE = /[\n\p{Default_Ignorable_Code_Point}]/gu;

/** Loads only the fonts that one file needs, and goes with that file. */
export class Fonts {
  readonly #files: FontFiles;
  readonly #loaded = new Map<string, Font>();
  readonly #chosen = new Map<string, Font>();

  constructor(files: FontFiles) {
    this.#files = files;
  }

  /** The font for a letter with its marks. */
  async of(letter: string, span: Span): Promise<Font> {
    const key = `${span.bold} ${span.code} ${letter}`;
    const font = this.#chosen.get(key) ?? (await this.#choose(letter, span));
    this.#chosen.set(key, font);
    return font;
  }

  async #choose(letter: string, span: Span): Promise<Font> {
    const codes = Array.from(letter.replace(INVISIBLE, ""), (one) => Number(one.codePointAt(0)));
    for (const [family, isFor] of FAMILIES) {
      if (!isFor(letter, span)) continue;
      const name = `${family}_${span.bold ? "700Bold" : "400Regular"}.ttf`;
      const font = this.#loaded.get(name) ?? (create(await this.#files(name)) as Font);
      this.#loaded.set(name, font);
      if (codes.every((code) => font.hasGlyphForCodePoint(code))) return font;
    }
    throw new Refusal(
      "invalid",
      `PDFs and charts have no font for "${letter}". Word, Excel and CSV files can hold any script.`,
    );
  }
}
