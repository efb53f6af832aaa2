import type { Route } from "../../core/channel.ts";
import { Refusal } from "../../core/refusal.ts";
import { plainDialect } from "../../core/reply/dialect.ts";
import { escapeMarkdown } from "../../core/reply/escape.ts";
import { renderParts } from "../../core/reply/markdown.ts";
import type { IsPosted } from "../../core/reply/mask.ts";
import { scrubSecrets } from "../../core/reply/scrub.ts";

/** What may not be said in a chat. */
export interface Discretion extends Partial<Pick<Route, "secrets" | "isMasked">> {
  isPosted: IsPosted;
}

/**
 * A file may not hold what a reply would hide. It is refused whole, since a table with some values
 * changed would be taken for a true one.
 */
export function refuseIndiscreet(
  { secrets = [], isMasked, isPosted }: Discretion,
  texts: string[],
  markdown: string = "",
): void {
  const distinct = [...new Set(texts)];
  if ([markdown, ...distinct].some((text) => scrubSecrets(text, secrets) !== text)) {
    throw new Refusal("forbidden", "The file would hold a key or a password. Leave that out.");
  }
  const shown = (source: string, masking?: IsPosted): string | undefined =>
    renderParts(source, plainDialect, Infinity, masking)[0]?.text;
  const isHidden = (source: string): boolean => shown(source, isPosted) !== shown(source);
  if (isMasked && [markdown, ...distinct.map(escapeMarkdown)].some(isHidden)) {
    throw new Refusal(
      "forbidden",
      "The file would hold personal details that this group hides. Leave them out, or ask in private.",
    );
  }
}
