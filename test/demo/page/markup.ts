/** Reads WhatsApp's markup into a tree. No string is ever parsed as HTML. */

export type Piece = string | { tag: string; pieces: Piece[] };

const STYLES: Record<string, string> = { "*": "strong", _: "em", "~": "del", "`": "code" };
/** A marker counts only at the edge of a word, and within one line. */
const STYLED = /(?<![\p{L}\p{N}])([*_~`])(?!\1)(\S|\S.*?\S)\1(?![\p{L}\p{N}])/gu;
const LINES = [
  { tag: "blockquote", marker: /^>(?: |$)/ },
  { tag: "ul", marker: /^[-*•] / },
  { tag: "p", marker: /^(?=.)/ },
];

export function readMarkup(text: string): Piece[] {
  return text
    .split(/```\n?(.+?)\n?```/s)
    .flatMap((part, index) => (index % 2 ? { tag: "pre", pieces: [part] } : blocksOf(part)));
}

function blocksOf(text: string): Piece[] {
  const blocks: { tag: string; lines: string[] }[] = [];
  let previous: string | undefined;
  for (const line of text.split("\n")) {
    const kind = LINES.find(({ marker }) => marker.test(line));
    if (kind && kind.tag !== previous) blocks.push({ tag: kind.tag, lines: [] });
    if (kind) blocks.at(-1)!.lines.push(line.replace(kind.marker, ""));
    previous = kind?.tag;
  }
  return blocks.map(({ tag, lines }) => ({
    tag,
    pieces:
      tag === "ul"
        ? lines.map((line) => ({ tag: "li", pieces: stylesOf(line) }))
        : stylesOf(lines.join("\n")),
  }));
}

function stylesOf(text: string): Piece[] {
  const pieces: Piece[] = [];
  let end = 0;
  for (const { 0: whole, 1: marker, 2: inner, index } of text.matchAll(STYLED)) {
    const tag = STYLES[marker!]!;
    pieces.push(text.slice(end, index), {
      tag,
      pieces: tag === "code" ? [inner!] : stylesOf(inner!),
    });
    end = index + whole.length;
  }
  return [...pieces, text.slice(end)].filter(Boolean);
}
