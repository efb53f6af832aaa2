import { tidyName } from "../../core/policy/addressing.ts";
import type { Errand } from "./book.ts";

/** "Joe the plumber (+1 202 555 0142)". A name is never shown without its number. */
export function whom({ name, number }: Pick<Errand, "name" | "number">): string {
  return name ? `${tidyName(name)} (${number})` : number;
}

/** The first characters of a text, and a sign if there were more. */
export function startOf(text: string, length: number): string {
  return text.length > length ? `${text.slice(0, length).toWellFormed()}…` : text;
}
