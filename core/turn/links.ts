import { hexToBytes } from "@noble/hashes/utils.js";
import type { CallRecord } from "../action/perform.ts";
import type { ToolCall } from "../model/types.ts";
import type { Entry, Said, Step } from "./entries.ts";

/** Where a link ends. Chinese and Japanese put no space around one. */
const BETWEEN_WORDS =
  /\\[nrt]?|[\s"<>`\u3000-\u303f\uff01-\uff1f]+|\]\(|(?<=[^\0-\x7f])(?=https?:)/u;

/**
 * Whether the model made a URL up, and so could have put something private in it. One that a person
 * or a tool gave first, whole, carries nothing new, and nor does one that was already requested.
 */
export function isComposed(url: string, entries: Entry[]): boolean {
  const wanted = withoutScheme(url);
  const steps = entries.filter((entry) => entry.role === "assistant");
  const requested = steps.flatMap(({ journal }) => journal.flatMap((record) => record.url ?? []));
  if (requested.some((it) => withoutScheme(it) === wanted)) return false;

  const gist = squeezed(wanted);
  for (const entry of entries) {
    // A tool may only be echoing what the model gave it.
    if (entry.role === "assistant" && writtenIn(entry).some((it) => squeezed(it).includes(gist)))
      return true;
    const given = entry.role === "user" ? givenIn(entry) : entry.journal.map(outsideResult);
    if (given.some((text) => holdsLink(text, wanted))) return false;
  }
  return true;
}

/** What has no sender is the runtime's, and can repeat the model, as a summary does. */
function givenIn({ name, isOutside, text, quote }: Said): string[] {
  return name !== undefined || isOutside ? [text, quote?.text ?? ""] : [];
}

function outsideResult({ isOutside, result = "" }: CallRecord): string {
  return isOutside ? result : "";
}

function writtenIn({ text, calls, journal }: Step): string[] {
  return [text, ...calls.map((call, index) => valuesOf(call, journal[index]?.url))];
}

/** A call's values run together, without the URL that it was allowed to request. */
function valuesOf({ arguments: written }: ToolCall, requested: string | undefined): string {
  const values: unknown[] = [];
  try {
    JSON.parse(written, (_, value: unknown) => {
      if (typeof value !== "object" && value !== requested) values.push(value);
    });
    return values.join("");
  } catch {
    return written;
  }
}

/** Cutting a link short would let the model choose among its prefixes. */
function holdsLink(text: string, wanted: string): boolean {
  if (!text.includes(wanted)) return false;
  return text.split(BETWEEN_WORDS).some((word) => {
    const opened = word.replace(/^[(['‘“«*_]+/, "");
    const closings = [/$/, /[.,;:!?]{1,3}$/, /[)\]'’”»*_][.,;:!?]{0,3}$/];
    return closings.some((closing) => withoutScheme(opened.replace(closing, "")) === wanted);
  });
}

/** People leave out the scheme. */
function withoutScheme(url: string): string {
  return url.replace(/^https?:\/\//i, "").replace(/\/$/, "");
}

/** What survives being escaped, or put in lower case, on its way through a tool. */
function squeezed(text: string): string {
  const unescaped = text.replace(/(?:%[\da-f]{2})+/gi, (run) =>
    new TextDecoder().decode(hexToBytes(run.replaceAll("%", ""))),
  );
  return unescaped.toLowerCase().replace(/[^\p{L}\p{N}]/gu, "");
}
