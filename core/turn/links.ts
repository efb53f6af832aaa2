import type { Entry } from "./entries.ts";

/**
 * Whether the model made a URL up, and so could have put something private in it. One that a person
 * or a tool gave first, whole, carries nothing new.
 */
export function isComposed(url: string, entries: Entry[]): boolean {
  for (const entry of entries) {
    if (entry.role === "user") {
      if (holdsLink(entry.text, url) || holdsLink(entry.quote?.text ?? "", url)) return false;
      continue;
    }
    // A tool may only be echoing what the model gave it.
    const written = [entry.text, ...entry.calls.map((call) => call.arguments)];
    if (written.some((text) => squeezed(text).includes(squeezed(withoutScheme(url))))) return true;
    if (entry.journal.some(({ isOutside, result = "" }) => isOutside && holdsLink(result, url)))
      return false;
  }
  return true;
}

/** People leave out the scheme. Cutting a link short would let the model choose among its prefixes. */
function holdsLink(text: string, url: string): boolean {
  const wanted = withoutScheme(url);
  const words = text.split(/[\s"'<>`\\]+|\]\(/u);
  return words.some((word) =>
    [word, word.replace(/^[([]+|[)\].,;:!?]+$/g, "")].some((it) => withoutScheme(it) === wanted),
  );
}

function withoutScheme(url: string): string {
  return url.replace(/^https?:\/\//i, "").replace(/\/$/, "");
}

function squeezed(text: string): string {
  return text.replace(/[^\p{L}\p{N}]/gu, "");
}
