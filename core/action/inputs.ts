/** Pieces of input that several actions share. */
import * as z from "zod";
import { Refusal } from "../refusal.ts";

export const Nothing = z.strictObject({});

/** Text that someone wrote, which is stored and shown again. */
export function text(maxLength: number, minLength = 1): z.ZodString {
  return z
    .string()
    .overwrite((typed) => typed.replaceAll("\0", "").toWellFormed().trim())
    .min(minLength, "It is empty.")
    .max(maxLength, `It is longer than ${maxLength} characters.`);
}

/** The number by which a list showed something. */
export const Serial = z.coerce.number().int().positive();

/** Reads `3`, `#3` or `3.` as a number, and anything else as words to look for. */
export function serialOrWords(typed: string | number): number | string {
  const digits = /^#?\s*(\d{1,15})\.?$/.exec(String(typed).normalize("NFKC").trim())?.[1];
  return digits === undefined ? String(typed) : Number(digits);
}

/** For a command that means nothing by itself. */
export function required(rest: string, example: string): string {
  if (rest) return rest;
  throw new Refusal("invalid", `Say a little more, for example: ${example}`);
}

/** "All" must not pick the one item that happens to hold that word. */
export function refuseAll(words: string, listing: string): void {
  if (!/^(all|everything|\*)( of them| reminders| memories| facts)?$/i.test(words.trim())) return;
  throw new Refusal("invalid", `I take them one at a time. ${listing} shows their numbers.`);
}
