import type { Dialect, Emphasis } from "../../core/reply/dialect.ts";

const TAGS: Record<Emphasis, string> = { bold: "b", italic: "i", strike: "s" };

/** Telegram drops a link that it dislikes without a word, so any other address stays visible. */
const WEB_ADDRESS = /^https?:\/\/[\w-]+(?:\.[\w-]+)+(?::\d+)?(?:[/?#]\S*)?$/i;
const LANGUAGE = /^[\w+#.-]{1,32}$/;

function escape(text: string): string {
  return text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
}

/** The Bot API's HTML parse mode. */
export const dialect: Dialect = {
  countsMarkup: false,
  escape,
  emphasis: (inner: string, style: Emphasis): string => `<${TAGS[style]}>${inner}</${TAGS[style]}>`,
  code: (inner: string): string => `<code>${inner}</code>`,
  codeBlock: (inner: string, language: string): string =>
    LANGUAGE.test(language)
      ? `<pre><code class="language-${language}">${inner}</code></pre>`
      : `<pre>${inner}</pre>`,
  quote: (inner: string): string => `<blockquote>${inner}</blockquote>`,
  link: (inner: string, url: string): string | undefined =>
    WEB_ADDRESS.test(url)
      ? `<a href="${escape(url).replaceAll('"', "&quot;")}">${inner}</a>`
      : undefined,
};
