import { Parser } from "htmlparser2";

/** The parser is fed this much at a time, and stopped once it has passed a limit. */
const CHUNK_LENGTH = 16_384;
const LIMITS = { characters: 1_000_000, pieces: 500_000, depth: 1000 };
const MAX_LINK_LENGTH = 500;

const UNSEEN = /^(?:title|script|style|noscript|template|svg|iframe|object|canvas)$/;
const BLOCKS =
  /^(?:p|div|br|hr|h[1-6]|[uod]l|li|d[td]|table|caption|tr|pre|blockquote|section|article|aside|header|footer|nav|main|form|figure|figcaption|address|details|summary|option)$/;

export interface VisibleText {
  title: string;
  text: string;
  /** What its links are relative to. */
  base: URL;
  isWhole: boolean;
  /** About how many objects a tree of the page would take, and how deep it would be. */
  pieces: number;
  depth: number;
}

/** What a visitor would see, as lines. It builds no tree, so memory grows only with the text. */
export function visibleText(html: string, url: URL): VisibleText {
  const page = { title: "", base: url, pieces: 0, depth: 0 };
  const open: { tag: string; after: string; isSeen: boolean; isPre: boolean }[] = [];
  const written: string[] = [];
  let length = 0;
  const write = (words: string, isPre = false): void => {
    const followsSpace = /[\n ]/.test(written.at(-1)?.at(-1) ?? "\n");
    const kept = !isPre && followsSpace && words.startsWith(" ") ? words.slice(1) : words;
    if (kept) written.push(kept);
    length += kept.length;
  };

  const parser = new Parser({
    onopentag(tag, attributes) {
      const { isSeen: isParentSeen = true, isPre = false } = open.at(-1) ?? {};
      const isSeen = isParentSeen && !UNSEEN.test(tag) && !("hidden" in attributes);
      if (tag === "base") page.base = URL.parse(attributes.href ?? "", url) ?? url;
      const [before, after] = isSeen ? marksAround(tag, attributes, page.base) : ["", ""];
      write(before);
      open.push({ tag, after, isSeen, isPre: isPre || tag === "pre" });
      page.depth = Math.max(page.depth, open.length);
      page.pieces++;
    },
    onclosetag: () => write(open.pop()?.after ?? ""),
    ontext(words) {
      const { tag, isSeen = true, isPre = false } = open.at(-1) ?? {};
      if (isSeen) write(isPre ? words : words.replace(/\s+/g, " "), isPre);
      else if (tag === "title" && open.at(-2)?.isSeen !== false) page.title += words;
      page.pieces++;
    },
    // A tree keeps each of an element's classes apart.
    onattribute: (name, value) => void (page.pieces += name === "class" ? 1 + value.length / 8 : 1),
    oncomment: () => void (page.pieces += 1),
  });

  let [at, entities] = [0, 0];
  for (; at < html.length; at += CHUNK_LENGTH) {
    const { pieces, depth } = page;
    if (length > LIMITS.characters || pieces + entities > LIMITS.pieces || depth > LIMITS.depth)
      break;
    const chunk = html.slice(at, at + CHUNK_LENGTH);
    // Those in an attribute take memory, and the parser does not report them.
    entities += chunk.split("&").length - 1;
    parser.write(chunk);
  }
  parser.end();
  const lines = written.join("").split("\n");
  const text = lines.flatMap((line) => (/^[-#|\s]*$/.test(line) ? [] : line.trimEnd())).join("\n");
  const title = page.title.slice(0, 1000).replace(/\s+/g, " ").trim();
  return { ...page, title, text, isWhole: at >= html.length };
}

function marksAround(tag: string, attributes: Record<string, string>, base: URL): [string, string] {
  if (tag === "a") return ["", linkOf(attributes.href ?? "#", base)];
  if (tag === "img") return [attributes.alt ?? "", " "];
  if (tag === "td" || tag === "th") return ["", " | "];
  if (tag === "li") return ["\n- ", "\n"];
  if (/^h[1-6]$/.test(tag)) return [`\n${"#".repeat(Number(tag[1]))} `, "\n"];
  return BLOCKS.test(tag) ? ["\n", "\n"] : ["", ""];
}

/** The brackets set it off exactly, and a link that a page gave whole needs no approval. */
function linkOf(written: string, base: URL): string {
  const href = (!written.startsWith("#") && URL.parse(written, base)?.href) || "";
  return /^(?:https?|mailto|tel):/.test(href) && href.length <= MAX_LINK_LENGTH ? ` <${href}>` : "";
}
