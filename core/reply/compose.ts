import type { Channel, Enclosure, Outgoing, Route, Trimmings } from "../channel.ts";
import { plainDialect } from "./dialect.ts";
import { literal } from "./literal.ts";
import { type Part, renderParts } from "./markdown.ts";
import type { IsPosted } from "./mask.ts";
import { scrubSecrets } from "./scrub.ts";

/** Markup that works only at the start of a line. */
const OPENS_A_BLOCK = /^(```|> |[-*•] |\d+\. )/;

/** Telegram's limit, and about WhatsApp's. */
const MAX_CAPTION_LENGTH = 1024;

/** The one path from Markdown to what a channel sends: scrubbed, masked, rendered, split and signed. */
export function compose(
  channel: Channel,
  route: Route,
  markdown: string,
  { quote, buttons, isUnprompted, written = 0 }: Trimmings,
  isPosted: IsPosted,
  maxLength = channel.traits.maxLength,
): Outgoing[] {
  const opening = route.signature === undefined ? "" : `${route.signature}:`;
  const room = maxLength - (opening ? opening.length + 1 : 0);
  const sign = (text: string): string =>
    opening ? opening + (OPENS_A_BLOCK.test(text) ? "\n" : " ") + text : text;

  const source = channel.traits.showsSource ? withPlainTail(markdown, written) : markdown;
  const parts = renderSafely(channel, route, source, room, isPosted);
  return parts.map(({ text, plain }, index) => ({
    id: channel.newMessageId(),
    text: sign(text),
    plain: sign(plain),
    ...(index === 0 && { quote }),
    ...(index === parts.length - 1 && { buttons, isUnprompted }),
  }));
}

/** The model's Markdown stays as it wrote it. The runtime's is full of escapes, so it is rendered. */
function withPlainTail(markdown: string, written: number): string {
  const tail = renderParts(markdown.slice(written), plainDialect, Infinity).map(({ text }) => text);
  return [markdown.slice(0, written), ...tail].filter(Boolean).join("\n\n");
}

/** The same for a file and its caption. What does not fit under the file follows it. */
export function composeFile(
  channel: Channel,
  route: Route,
  file: Enclosure,
  caption: string,
  isPosted: IsPosted,
): Outgoing[] {
  const [shown] = renderSafely({ dialect: plainDialect }, route, literal(file.name), 500, isPosted);
  const name = shown?.plain ?? "file";
  // On the owner's own number, even a file with nothing to say of itself is signed.
  const words = caption.trim() || (route.signature === undefined ? "" : literal(name));
  const [first = { id: channel.newMessageId(), text: "", plain: "" }, ...rest] = compose(
    channel,
    route,
    words,
    {},
    isPosted,
    MAX_CAPTION_LENGTH,
  );
  const [otherwise] = compose(channel, route, literal(`I could not send ${name}.`), {}, isPosted);
  return [{ ...first, file: { ...file, name }, otherwise }, ...rest];
}

/** Markdown as its audience may read it, in parts of at most `limit`: a message's, or a caption's. */
export function renderSafely(
  { dialect }: Pick<Channel, "dialect">,
  { secrets, isMasked }: Pick<Route, "secrets" | "isMasked">,
  markdown: string,
  limit: number,
  isPosted: IsPosted,
): Part[] {
  const safe = scrubSecrets(markdown, secrets);
  if (isMasked) return renderParts(safe, dialect ?? plainDialect, limit, isPosted);
  if (dialect) return renderParts(safe, dialect, limit);
  return safe.trim() ? [{ text: safe, plain: safe }] : [];
}
