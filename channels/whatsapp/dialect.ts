import { type Dialect, type Emphasis, plainDialect } from "../../core/reply/dialect.ts";

const MARKERS: Record<Emphasis, string> = { bold: "*", italic: "_", strike: "~" };

/** A word that WhatsApp turns into a link, which would take in a marker that touches it. */
const LINKED_WORD = /(?<!\S)(?=\S*?(?::\/\/|www\.|\w@\w|\.[a-z]{2,6}\/))(\S+)/i;

/** Punctuation left over from the word before, after which a marker would not open. */
const LEAD = /^\s*(?:[,.;:!?)]+(?:\s+|$))?/;

function surround(text: string, marker: string): string {
  const words = text.replace(LEAD, "");
  const core = words.trimEnd();
  if (core === "") return text;
  return text.slice(0, -words.length) + marker + core + marker + words.slice(core.length);
}

/** WhatsApp shows markers as they are when they touch a letter or span a line break. */
function emphasis(inner: string, style: Emphasis, midWord: boolean): string {
  if (midWord) return inner;
  const emphasiseLine = (line: string): string =>
    line
      .split(LINKED_WORD)
      .map((piece, index) => (index % 2 === 0 ? surround(piece, MARKERS[style]) : piece))
      .join("");
  return inner.split("\n").map(emphasiseLine).join("\n");
}

/** WhatsApp has no way to escape a marker, so code that holds its own fence goes without one. */
export const dialect: Dialect = {
  ...plainDialect,
  emphasis,
  code: (inner: string): string => (inner.includes("`") ? inner : `\`${inner}\``),
  codeBlock: (inner: string): string =>
    inner.includes("```") ? inner : `\`\`\`\n${inner}\n\`\`\``,
};
