import type { Channel, Outgoing, Route, Trimmings } from "../channel.ts";
import { renderParts } from "./markdown.ts";
import { scrubSecrets } from "./scrub.ts";

/** Markup that works only at the start of a line. */
const OPENS_A_BLOCK = /^(```|> |[-*•] |\d+\. )/;

/** The one path from Markdown to what a channel sends: scrubbed, rendered, split and signed. */
export function compose(
  channel: Channel,
  route: Route,
  markdown: string,
  { quote, buttons, isUnprompted }: Trimmings,
): Outgoing[] {
  const opening = route.signature === undefined ? "" : `${route.signature}:`;
  const room = channel.traits.maxLength - (opening ? opening.length + 1 : 0);
  const sign = (text: string): string =>
    opening ? opening + (OPENS_A_BLOCK.test(text) ? "\n" : " ") + text : text;

  const safe = scrubSecrets(markdown, route.secrets);
  const asWritten = safe.trim() ? [{ text: safe, plain: safe }] : [];
  const parts = channel.dialect ? renderParts(safe, channel.dialect, room) : asWritten;
  return parts.map(({ text, plain }, index) => ({
    id: channel.newMessageId(),
    text: sign(text),
    plain: sign(plain),
    ...(index === 0 && { quote }),
    ...(index === parts.length - 1 && { buttons, isUnprompted }),
  }));
}
