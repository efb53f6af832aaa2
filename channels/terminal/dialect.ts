import { type Dialect, plainDialect } from "../../core/reply/dialect.ts";

/** A terminal obeys control characters, so a reply could otherwise rewrite the screen. */
const CONTROL = /[^\P{Cc}\n\t]/gu;

export const dialect: Dialect = {
  ...plainDialect,
  escape: (text: string): string => text.replaceAll("\r\n", "\n").replace(CONTROL, "\uFFFD"),
};
