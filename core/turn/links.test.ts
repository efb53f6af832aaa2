import * as fc from "fast-check";
import { expect, test } from "vitest";
import type { CallRecord } from "../action/perform.ts";
import type { Entry, Said } from "./entries.ts";
import { isComposed } from "./links.ts";

const LINK = "https://a.example/x?q=1";

function said(text: string, rest: Partial<Said> = {}): Entry {
  return { role: "user", label: "", name: "Ann", text, ...rest };
}

function called(input: object | string, record: Partial<CallRecord> = {}): Entry {
  const written = typeof input === "string" ? input : JSON.stringify(input);
  const journal = [{ state: "done" as const, changes: false, isOutside: true, ...record }];
  return { role: "assistant", text: "", calls: [{ name: "tool", arguments: written }], journal };
}

/** As in a turn, the call in question is the last entry. */
const asks = (url: string, ...before: Entry[]) => isComposed(url, [...before, called({ url })]);

test.each([
  LINK,
  `see ${LINK}.`,
  `(${LINK}), or`,
  `[it](${LINK})`,
  `<${LINK}>`,
  `'${LINK}'`,
  "a.example/x?q=1",
  `看看${LINK}，谢谢`,
  JSON.stringify({ text: `one\n${LINK}\n` }),
])("the link in %j was given, by a person or by a page", (text) => {
  expect(asks(LINK, said(text))).toBe(false);
  expect(asks(LINK, said("this", { quote: { name: "Bo", text } }))).toBe(false);
  expect(asks(LINK, called({}, { result: text }))).toBe(false);
});

test("a link may end in a bracket of its own", () => {
  const link = "https://a.example/Tea_(meal)";
  for (const text of [link, `${link}.`, `(${link})`]) expect(asks(link, said(text))).toBe(false);
});

test("whatever is added to a given link or cut from it makes it composed", async () => {
  const piece = fc.stringMatching(/^[\w#&%-]{1,12}$/);
  const property = fc.property(piece, fc.integer({ min: 9, max: LINK.length - 1 }), (more, at) => {
    const changed = [LINK + more, LINK.slice(0, at), LINK.replace("//", `//${more}.`)];
    for (const url of changed) expect(asks(url, said(LINK))).toBe(true);
  });
  await fc.assert(property, { seed: 5 });
});

test.each([
  { text: "https://a.example/pin 1234" },
  { start: "A.example/", end: "PIN 1234" },
  String.raw`{"text": "\u0061.example/pin 1234"}`,
  '{"text": "a.example/pin 1234"',
])("a tool that echoes %j does not vouch for it", (input) => {
  const link = "https://a.example/pin%201234";
  expect(asks(link, called(input, { result: link }))).toBe(true);
});

test("nor does a summary, a note of the runtime's, or something that the model saved", () => {
  expect(asks(LINK, said(LINK, { name: undefined }))).toBe(true);
  expect(asks(LINK, called({}, { result: LINK, isOutside: false }))).toBe(true);
});

test("a URL that was requested may be again, but not one that only waits for approval", () => {
  expect(asks(LINK, called({ url: LINK }, { url: LINK }))).toBe(false);
  expect(asks(LINK, called({ url: LINK }, { state: "pending" }))).toBe(true);
});

test("a page may link to the start of its own address", () => {
  const page = called({ url: LINK }, { url: LINK, result: "Home <https://a.example/>" });
  expect(asks("https://a.example/", said(LINK), page)).toBe(false);
});
