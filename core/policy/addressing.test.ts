import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import { commandIn, Name, tidyName } from "./addressing.ts";

const SEED = { seed: 2, numRuns: 300 };
const word = fc.stringMatching(/^[a-z]{1,8}$/);
const anyText = fc.string({ unit: "binary", maxLength: 300, size: "max" });

describe("the assistant's name", () => {
  test.each([
    "@Pip status?",
    "pip, lunch?",
    "Thanks PIP!",
    "what is Pip's view",
    "(Pip)",
    "ask Pip.",
    "*Pip* help",
    "first line\nPip",
    "👋Pip",
    "请问Pip今天天气怎么样",
    "Pipさん、おはよう",
    "Pip아 안녕",
    "see https://example.com Pip",
  ])("is found in %j", (text) => expect(Name.of("Pip").isIn(text)).toBe(true));

  test.each([
    "the pipeline is red",
    "Pippa is here",
    "Pipé",
    "pip3 install",
    "my_pip",
    "pip-tools broke",
    "mail pip@example.com",
    "mail ann@pip.dev",
    "mail ann.pip@example.com",
    "https://example.com/pip",
    "https://pip.pypa.io",
  ])("is not found in %j", (text) => expect(Name.of("Pip").isIn(text)).toBe(false));

  test.each([
    "mail pip+news@example.com",
    "https://example.com/search?q=pip",
    "https://example.com/guide#pip",
    "https://example.com/@pip",
  ])("is not found deeper in a link or an address: %j", (text) => {
    expect(Name.of("Pip").isIn(text)).toBe(false);
  });

  test.each([
    ["小助手", "请小助手帮忙"],
    ["Zoë", "hi Zoe\u0308"],
    ["Маша", "привет, маша"],
    ["R2-D2", "r2-d2, report"],
    ["C++ (bot)", "hey c++ (bot)"],
  ])("may be %s", (name, text) => expect(Name.of(name).isIn(text)).toBe(true));

  test("is found as a word, whatever characters it holds", async () => {
    const names = fc.string({ unit: "grapheme-ascii", minLength: 1, maxLength: 12 });
    const found = fc.property(names, word, (name, other) =>
      Name.of(name).isIn(`${other} ${name} ${other}`),
    );
    await fc.assert(found, SEED);
  });

  test("is never found inside a longer word", async () => {
    const hidden = fc.property(word, (more) => !Name.of("Pip").isIn(`${more}pip or pip${more}`));
    await fc.assert(hidden, SEED);
  });

  test("is stripped only from the start", () => {
    const name = Name.of("Pip");
    expect(["@Pip /new", "pip: /new"].map((it) => name.strippedFrom(it))).toEqual(["/new", "/new"]);
    expect(name.strippedFrom("Pippa /new Pip ")).toBe("Pippa /new Pip ");
  });
});

describe("a command", () => {
  test.each([
    ["/new", "new", ""],
    ["  /Help  ", "help", ""],
    ["/stop!", "stop", ""],
    ["／status", "status", ""],
    ["/remind\nin 10 minutes\ntea", "remind", "in 10 minutes\ntea"],
  ])("is read from %j", (text, name, rest) => expect(commandIn(text)).toEqual({ name, rest }));

  test.each([
    "/etc/hosts",
    "/index.html is gone",
    "and/or",
    "/",
    "/ new",
    "//new",
    "/2",
    "try /new",
  ])("is not read from %j", (text) => expect(commandIn(text)).toBeUndefined());

  test("keeps whatever follows its name", async () => {
    const kept = fc.property(fc.mixedCase(word), anyText, (name, rest) => {
      expect(commandIn(`/${name} ${rest}`)).toEqual({
        name: name.toLowerCase(),
        rest: rest.trim(),
      });
    });
    await fc.assert(kept, SEED);
  });
});

test("a person's name becomes one short line that cannot pose as a label", async () => {
  const names = fc.array(fc.oneof(anyText, fc.constantFrom("\n", "\u2028", "] [", "<b>", "😀")));
  const tidy = fc.property(names, (pieces) => {
    const name = tidyName(pieces.join(""));
    expect(name).not.toMatch(/[\n\r\u2028\u2029[\]<>]/);
    expect(Array.from(name).length).toBeLessThanOrEqual(64);
    expect(name.isWellFormed()).toBe(true);
  });
  await fc.assert(tidy, SEED);
  expect(tidyName(" Ann\n 李 ")).toBe("Ann 李");
});
