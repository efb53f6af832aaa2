/** Loaded only when a page is read. */
import { Readability } from "@mozilla/readability";
import { parseHTML } from "linkedom/worker";
import { type VisibleText, visibleText } from "./visible-text.ts";

/** Readability needs a tree, and time that grows with size times depth. */
const ARTICLE_LIMITS = { markup: 3_000_000, characters: 300_000, pieces: 25_000, depth: 60 };
/** An article that is less than this share of the page's text is more likely one box of many. */
const LEAST_ARTICLE_SHARE = 0.4;
const LEAST_ARTICLE_LENGTH = 500;

/** A page's title and text: its article if it has one, and else all that a visitor would see. */
export function readHtml(html: string, url: URL): string {
  const page = visibleText(html, url);
  const text = articleOf(html, page) ?? page.text;
  const cut = !page.isWhole && "[The rest of the page is too large to read.]";
  return text || cut ? [page.title, text, cut].filter(Boolean).join("\n\n") : "";
}

function articleOf(html: string, page: VisibleText): string | undefined {
  const { markup, characters, pieces, depth } = ARTICLE_LIMITS;
  if (html.length > markup || page.pieces > pieces || page.depth > depth) return undefined;
  if (page.text.length > characters || page.text.length < LEAST_ARTICLE_LENGTH) return undefined;
  // The Worker's types have no DOM.
  const { document } = parseHTML(html) as unknown as {
    document: { querySelector(selector: string): unknown };
  };
  if (!document.querySelector("html > body")) return undefined;
  const article = new Readability(document, { disableJSONLD: true }).parse()?.content ?? "";
  const { text } = visibleText(article, page.base);
  const least = Math.max(LEAST_ARTICLE_LENGTH, wordsIn(page.text) * LEAST_ARTICLE_SHARE);
  return wordsIn(text) >= least ? text : undefined;
}

/** How much text there is besides the links' addresses. */
function wordsIn(text: string): number {
  return text.replace(/ <http[^\s<>]*>/g, "").length;
}
