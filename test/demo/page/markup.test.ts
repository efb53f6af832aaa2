import * as fc from "fast-check";
import { expect, test } from "vitest";
import { type Piece, readMarkup } from "./markup.ts";

const spell = (pieces: Piece[]): string =>
  pieces.map((it) => (typeof it === "string" ? it : `${it.tag}(${spell(it.pieces)})`)).join("");
const textOf = (pieces: Piece[]): string =>
  pieces.map((it) => (typeof it === "string" ? it : textOf(it.pieces))).join("");

test.each([
  ["*a _b_* ~c~ `*d*`", "p(strong(a em(b)) del(c) code(*d*))"],
  ["snake_case_name and 2 * 3 * 4", "p(snake_case_name and 2 * 3 * 4)"],
  ["Ask\n> one\n> two\n\n- a\n- *b*", "p(Ask)blockquote(one\ntwo)ul(li(a)li(strong(b)))"],
  ["```\n*a*\n```", "pre(*a*)"],
])("%j is shown as WhatsApp shows it", (text, expected) => {
  expect(spell(readMarkup(text))).toBe(expected);
});

test("no letter is lost or moved", async () => {
  const letters = (text: string) => text.replace(/[^a-z]/g, "");
  const unit = fc.constantFrom(..."ab*_~` \n>-", "```");
  const property = fc.property(fc.string({ unit, maxLength: 40 }), (text) => {
    expect(letters(textOf(readMarkup(text)))).toBe(letters(text));
  });
  await fc.assert(property, { seed: 1, numRuns: 500 });
});
