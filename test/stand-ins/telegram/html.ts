import type { MessageEntity } from "@grammyjs/types";
import { badRequest } from "./api-error.ts";

const ENTITY_OF_TAG = new Map(
  Object.entries({
    b: "bold",
    strong: "bold",
    i: "italic",
    em: "italic",
    u: "underline",
    ins: "underline",
    s: "strikethrough",
    strike: "strikethrough",
    del: "strikethrough",
    a: "text_link",
    code: "code",
    pre: "pre",
    blockquote: "blockquote",
    span: "spoiler",
    "tg-spoiler": "spoiler",
    "tg-emoji": "custom_emoji",
  }),
);
const NAMED = { lt: "<", gt: ">", amp: "&", quot: '"' };
const ATTRIBUTE = /\s+([\w-]+)(?:\s*=\s*(?:"([^"]*)"|'([^']*)'|([a-z\d.-]+)))?/gi;
const START_TAG = new RegExp(String.raw`<[^\s>]+((?:${ATTRIBUTE.source})*)\s*>`, "iy");

export interface Formatted {
  text: string;
  entities: MessageEntity[];
}

/** Parses as `parse_mode: "HTML"` does: a bare `&` or `>` is text, and every `<` opens a tag. */
export function parseHtml(html: string): Formatted {
  const entities: MessageEntity[] = [];
  const open: { tag: string; offset: number; url: string | undefined }[] = [];
  let text = "";
  let at = 0;
  const refuse = (cause: string): Error =>
    badRequest(
      `can't parse entities: ${cause} at byte offset ${Buffer.byteLength(html.slice(0, at))}`,
    );

  for (let next = html.indexOf("<"); next >= 0; next = html.indexOf("<", at)) {
    text += decode(html.slice(at, next));
    at = next;
    const [, slash, name = "", end] = /^<(\/?)([^\s>]*)(\s*>)?/.exec(html.slice(at))!;
    const tag = name.toLowerCase();
    if (slash) {
      const start = open.pop();
      if (!start) throw refuse("Unexpected end tag");
      if (!end) throw refuse("Unclosed end tag");
      if (tag && tag !== start.tag) throw refuse(`Unmatched end tag, expected "</${start.tag}>"`);
      const { offset, url } = start;
      const entity = { type: ENTITY_OF_TAG.get(start.tag), offset, length: text.length - offset };
      if (entity.length > 0) entities.push({ ...entity, ...(url && { url }) } as MessageEntity);
      at += 2 + name.length + end.length;
      continue;
    }
    if (!ENTITY_OF_TAG.has(tag)) throw refuse(`Unsupported start tag "${tag}"`);
    START_TAG.lastIndex = at;
    const match = START_TAG.exec(html);
    if (!match) throw refuse("Unclosed start tag");
    const attributes = new Map(
      [...match[1]!.matchAll(ATTRIBUTE)].map(([, key, a, b, c]) => [
        key,
        decode(a ?? b ?? c ?? ""),
      ]),
    );
    if (tag === "span" && attributes.get("class") !== "tg-spoiler") {
      throw refuse('Tag "span" must have class "tg-spoiler"');
    }
    open.push({ tag, offset: text.length, url: attributes.get("href") });
    at += match[0].length;
  }
  if (open[0]) throw refuse(`Can't find end tag corresponding to start tag "${open[0].tag}"`);
  return {
    text: text + decode(html.slice(at)),
    entities: entities.toSorted((a, b) => a.offset - b.offset),
  };
}

function decode(source: string): string {
  return source.replaceAll(
    /&(?:(lt|gt|amp|quot)(?![a-zA-Z])|#(\d+|x[\da-fA-F]+));?/g,
    (whole, name: keyof typeof NAMED | undefined, digits: string) => {
      if (name) return NAMED[name];
      const point = Number(`0${digits}`);
      return point > 0 && point < 0x10ffff ? String.fromCodePoint(point) : whole;
    },
  );
}
