import bidiFactory from "bidi-js";
import { isRightToLeft } from "./span.ts";

const bidi = bidiFactory();

/** The bidi level of each code unit of a paragraph. An odd one runs from right to left. */
export function levelsOf(text: string): Uint8Array {
  return bidi.getEmbeddingLevels(text, isRightToLeft(text) ? "rtl" : "ltr").levels;
}

/** A bracket faces the other way in right-to-left text. */
export function facing(letter: string, level: number): string {
  return (level % 2 === 1 && bidi.getMirroredCharacter(letter)) || letter;
}
