export type Emphasis = "bold" | "italic" | "strike";

/** How one channel spells formatting. Every `inner` has already been through `escape`. */
export interface Dialect {
  /** Whether markup counts towards the channel's length limit. */
  countsMarkup: boolean;
  escape(text: string): string;
  /** `inner` has no space at either end. `midWord` is true when a letter or digit touches it. */
  emphasis(inner: string, style: Emphasis, midWord: boolean): string;
  code(inner: string): string;
  codeBlock(inner: string, language: string): string;
  quote(inner: string): string;
  /** Hides an address behind its label. Without a result, both are shown. */
  link?(inner: string, url: string): string | undefined;
}

/** Readable text with no markup. */
export const plainDialect: Dialect = {
  countsMarkup: true,
  escape: (text: string): string => text,
  emphasis: (inner: string): string => inner,
  code: (inner: string): string => inner,
  codeBlock: (inner: string): string => inner,
  quote: (inner: string): string => `> ${inner.replaceAll("\n", "\n> ")}`,
};
