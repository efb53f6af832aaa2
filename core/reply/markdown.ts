import { findBoundary } from "./boundary.ts";
import { type Dialect, plainDialect } from "./dialect.ts";
import { layOut } from "./layout.ts";
import { lexMarkdown } from "./lexer.ts";
import { type IsPosted, maskRuns } from "./mask.ts";
import { type Run, writeRuns } from "./runs.ts";

export type { Dialect } from "./dialect.ts";
export { escapeMarkdown } from "./escape.ts";

/** One message. `plain` says the same without markup, for a channel that refuses `text`. */
export interface Part {
  text: string;
  plain: string;
}

/** Most replies are one line of words, which needs no parser. */
const MAY_HOLD_MARKUP = /[\\*_`~[<&\n\r]|^[\s#>+\-\d]/;

/**
 * Renders Markdown for a channel, as parts of at most `limit` UTF-16 units in either form.
 * Markdown that shows nothing gives no parts. With `spared`, other personal details are masked.
 */
export function renderParts(
  markdown: string,
  dialect: Dialect,
  limit: number,
  spared?: IsPosted,
): Part[] {
  if (!(limit >= 2)) throw new RangeError(`A limit of ${limit} cannot hold every character.`);
  const runs = MAY_HOLD_MARKUP.test(markdown)
    ? layOut(lexMarkdown(markdown))
    : [{ text: markdown, marks: [] }];
  const rest = new Remainder(spared ? maskRuns(runs, spared) : runs);
  const parts: Part[] = [];
  while (rest.text !== "") {
    const { part, length } = nextPart(rest, dialect, limit);
    if (part.plain !== "") parts.push(part);
    rest.drop(length);
  }
  return parts;
}

/** Markup takes room too, so the text is shortened until the whole fits. */
function nextPart(
  rest: Remainder,
  dialect: Dialect,
  limit: number,
): { part: Part; length: number } {
  let length = findBoundary(rest.text, limit, limit);
  for (;;) {
    const shown = rest.text.slice(0, length).trimEnd();
    const runs = rest.peek(shown.length);
    const part = { text: writeRuns(runs, dialect), plain: writeRuns(runs, plainDialect) };
    const size = Math.max(part.plain.length, dialect.countsMarkup ? part.text.length : 0);
    if (size <= limit) return { part, length };
    const shorter = findBoundary(rest.text, Math.floor((shown.length * limit) / size), limit);
    // What cannot be cut and leaves no room for its markup goes without.
    if (shorter >= length) return { part: { text: dialect.escape(shown), plain: shown }, length };
    length = shorter;
  }
}

/** The styled text that is not yet in a part. It never starts with a blank line. */
class Remainder {
  text: string;
  readonly #runs: readonly Run[];
  #index = 0;
  #offset = 0;

  constructor(runs: readonly Run[]) {
    this.#runs = runs;
    this.text = runs
      .map((run) => run.text)
      .join("")
      .trimEnd();
    this.drop(0);
  }

  peek(length: number): Run[] {
    const runs: Run[] = [];
    let offset = this.#offset;
    for (let index = this.#index, run; length > 0 && (run = this.#runs[index]); index += 1) {
      const text = run.text.slice(offset, offset + length);
      runs.push({ text, marks: run.marks });
      length -= text.length;
      offset = 0;
    }
    return runs;
  }

  drop(length: number): void {
    const after = this.text.slice(length);
    const space = after.slice(0, after.length - after.trimStart().length);
    // Indentation is kept for code and nested lists, but for more than a line could show.
    const indent = space.length - space.lastIndexOf("\n") - 1;
    const dropped = length + space.length - (indent <= 200 ? indent : 0);
    this.text = this.text.slice(dropped);
    this.#offset += dropped;
    for (let run; (run = this.#runs[this.#index]) && this.#offset >= run.text.length;) {
      this.#offset -= run.text.length;
      this.#index += 1;
    }
  }
}
