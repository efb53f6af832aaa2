import { escapeMarkdown } from "./escape.ts";
import { scrubSecrets } from "./scrub.ts";

/** Markdown that shows someone's text as typed. It is scrubbed first, as escaping hides shapes. */
export function literal(text: string): string {
  return escapeMarkdown(scrubSecrets(text, []));
}

export function bullets(lines: string[]): string {
  return lines.map((line) => `- ${literal(line)}`).join("\n");
}
