/** Loaded only when a page is read. */
import { Readability } from "@mozilla/readability";
import { parseHTML } from "linkedom/worker";

/** Each tag becomes several objects, so this is what bounds memory. */
const MAX_TAGS = 60_000;
/** Readability's time grows with size times depth. Past these, the whole page is given. */
const ARTICLE_LIMITS = { elements: 10_000, depth: 60 };
/** An article that is less than this share of the page's text is more likely one box of many. */
const LEAST_ARTICLE_SHARE = 0.4;
const LEAST_ARTICLE_LENGTH = 500;
const MAX_LINK_LENGTH = 500;

const UNSEEN = /^(?:title|script|style|noscript|template|svg|iframe|object|canvas)$/;
const BLOCKS =
  /^(?:p|div|br|hr|h[1-6]|[uod]l|li|d[td]|table|caption|tr|pre|blockquote|section|article|aside|header|footer|nav|main|form|figure|figcaption|address|details|summary|option)$/;

/** The little of the DOM that is used here, since the Worker's types have none. */
interface Node {
  nodeType: number;
  localName: string;
  textContent: string;
  childNodes: Node[];
  getAttribute(name: string): string | null;
  querySelector(selector: string): Node | null;
}

interface Rendering {
  text: string;
  elements: number;
  depth: number;
}

/** A page's title and text: its article if it has one, and else all that a visitor would see. */
export function readHtml(html: string, url: URL): string {
  const kept = firstTags(html);
  const { document } = parseHTML(kept) as unknown as { document: Node };
  const title = document.querySelector("title")?.textContent.replace(/\s+/g, " ").trim();
  const base = URL.parse(document.querySelector("base")?.getAttribute("href") ?? "", url) ?? url;
  const whole = render(document, base);
  const text = articleOf(document, whole, base) ?? whole.text;
  const cut = kept.length < html.length && "[The rest of the page is too large to read.]";
  return text && [title, text, cut].filter(Boolean).join("\n\n");
}

function firstTags(html: string): string {
  let at = -1;
  for (let count = 0; count < MAX_TAGS; count++) {
    at = html.indexOf("<", at + 1);
    if (at < 0) return html;
  }
  return html.slice(0, at);
}

function articleOf(document: Node, whole: Rendering, base: URL): string | undefined {
  if (whole.elements > ARTICLE_LIMITS.elements || whole.depth > ARTICLE_LIMITS.depth) return;
  if (whole.text.length < LEAST_ARTICLE_LENGTH || !document.querySelector("html > body")) return;
  const serializer = (node: unknown): Node => node as Node;
  const article = new Readability(document, { serializer }).parse()?.content;
  const text = article ? render(article, base).text : "";
  const least = Math.max(LEAST_ARTICLE_LENGTH, wordsIn(whole.text) * LEAST_ARTICLE_SHARE);
  return wordsIn(text) >= least ? text : undefined;
}

/** How much text there is besides the links' addresses. */
function wordsIn(text: string): number {
  return text.replace(/ <http[^\s<>]*>/g, "").length;
}

/** Keeps its own stack, since a page can nest deeper than calls can. */
function render(root: Node, base: URL): Rendering {
  const pieces: string[] = [];
  const stack: (string | { node: Node; level: number; isPre: boolean })[] = [
    { node: root, level: 0, isPre: false },
  ];
  let [elements, depth] = [0, 0];
  const write = (piece: string): void => {
    const isAtStart = /[\n ]/.test(pieces.at(-1)?.at(-1) ?? "\n");
    const trimmed = isAtStart && piece.startsWith(" ") ? piece.slice(1) : piece;
    if (trimmed) pieces.push(trimmed);
  };
  for (let next = stack.pop(); next !== undefined; next = stack.pop()) {
    if (typeof next === "string") {
      write(next);
      continue;
    }
    const { node, level } = next;
    if (node.nodeType === 3) {
      if (next.isPre) pieces.push(node.textContent);
      else write(node.textContent.replace(/\s+/g, " "));
      continue;
    }
    elements++;
    depth = Math.max(depth, level);
    const isElement = node.nodeType === 1;
    if (isElement && isUnseen(node)) continue;
    const [before, after] = isElement ? marksAround(node, base) : ["", ""];
    const isPre = next.isPre || node.localName === "pre";
    write(before);
    stack.push(after);
    for (const child of [...node.childNodes].reverse())
      stack.push({ node: child, level: level + 1, isPre });
  }
  const lines = pieces.join("").split("\n");
  const text = lines
    .map((line) => line.trimEnd())
    .filter((line) => !/^[-#| ]*$/.test(line))
    .join("\n");
  return { text, elements, depth };
}

function isUnseen(element: Node): boolean {
  return UNSEEN.test(element.localName) || element.getAttribute("hidden") !== null;
}

function marksAround(element: Node, base: URL): [string, string] {
  const { localName: tag } = element;
  if (tag === "a") return ["", linkOf(element, base)];
  if (tag === "img") return [element.getAttribute("alt") ?? "", " "];
  if (tag === "td" || tag === "th") return ["", " | "];
  if (tag === "li") return ["\n- ", "\n"];
  if (/^h[1-6]$/.test(tag)) return [`\n${"#".repeat(Number(tag[1]))} `, "\n"];
  return BLOCKS.test(tag) ? ["\n", "\n"] : ["", ""];
}

/** The brackets set it off exactly, and a link that a page gave whole needs no approval. */
function linkOf(anchor: Node, base: URL): string {
  const written = anchor.getAttribute("href") ?? "#";
  const href = (!written.startsWith("#") && URL.parse(written, base)?.href) || "";
  return /^(?:https?|mailto|tel):/.test(href) && href.length <= MAX_LINK_LENGTH ? ` <${href}>` : "";
}
