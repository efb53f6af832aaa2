import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import { escapeMarkdown, renderParts } from "../core/reply/markdown.ts";
import { dialect as telegram } from "./telegram/dialect.ts";
import { dialect as terminal } from "./terminal/dialect.ts";
import { dialect as whatsapp } from "./whatsapp/dialect.ts";

const RUNS = { seed: 1, numRuns: 500 };
const texts = (markdown, dialect, limit = 4096) =>
  renderParts(markdown, dialect, limit).map((part) => part.text);

/** The text that Telegram would show, by the Bot API's rules for HTML and for nesting. */
function readTelegram(html) {
  const open = [];
  const tag = /<(\/?)(b|i|s|a|code|pre|blockquote)(?: href="https?:[^"<>]+"| class="[^"<>]+")?>/gi;
  const text = html.replace(tag, (_tag, closing, name) => {
    if (closing) {
      expect(open.pop()).toBe(name);
      return "";
    }
    const around = open.filter((outer) => outer !== "blockquote");
    expect(open).not.toContain(name);
    expect(open).not.toContain("code");
    if (open.includes("pre")) expect(name).toBe("code");
    else if (["code", "pre", "blockquote"].includes(name)) expect(around).toEqual([]);
    open.push(name);
    return "";
  });
  expect(open).toEqual([]);
  expect(text).not.toMatch(/[<>]|&(?!lt;|gt;|amp;)/);
  return text.replaceAll("&lt;", "<").replaceAll("&gt;", ">").replaceAll("&amp;", "&");
}

const syntax = fc.constantFrom(
  ..."* ** *** _ __ ~ ~~ ` ``` [ ] ]( ( ) ! < > <b> & &amp; &#32; \\ | |-| # - + = 1. : @ .".split(
    " ",
  ),
  " ",
  "    ",
  "\t",
  "\n",
  "\n\n",
  "\n- ",
  "\n> ",
  "\n# ",
  "\n```\n",
  "\n|-|-|\n",
  "\u00A0",
  "Ж",
  "ЖЖЖ ",
  "a",
  "2",
  "字。",
  "😀",
  "www.a.example",
  "https://a.example/b_c",
  "a@b.example",
  "[Ж](https://a.example)",
  "**Ж**",
  "`Ж`",
);
const soup = fc.array(syntax, { maxLength: 40, size: "max" }).map((pieces) => pieces.join(""));

describe.each([
  ["WhatsApp", whatsapp, (text) => text],
  ["Telegram", telegram, readTelegram],
  ["the terminal", terminal, (text) => text],
])("on %s", (_name, dialect, read) => {
  test("every part is whole, shows something and is within the limit", async () => {
    await fc.assert(
      fc.property(soup, fc.integer({ min: 2, max: 80 }), (markdown, limit) => {
        for (const part of renderParts(markdown, dialect, limit)) {
          for (const shown of [read(part.text), part.plain]) {
            expect(shown.trim()).not.toBe("");
            expect(shown.length).toBeLessThanOrEqual(limit);
            expect(shown.isWellFormed()).toBe(true);
          }
        }
      }),
      RUNS,
    );
  });

  test("splitting loses nothing", async () => {
    const content = (parts) =>
      parts
        .map((part) => part.plain)
        .join("")
        .replace(/[\s>]/g, "");
    await fc.assert(
      fc.property(soup, fc.integer({ min: 2, max: 80 }), (markdown, limit) => {
        const whole = renderParts(markdown, dialect, 100_000);
        expect(content(renderParts(markdown, dialect, limit))).toBe(content(whole));
      }),
      RUNS,
    );
  });

  test("escaped text comes out as typed, wherever it is placed", async () => {
    const typed = fc.oneof(soup, fc.string(), fc.string({ unit: "grapheme" }));
    await fc.assert(
      fc.property(typed, (text) => {
        const shown = (markdown) => texts(markdown, dialect).map(read).join("");
        expect(shown(`Note: ${escapeMarkdown(text)} (saved)`)).toBe(`Note: ${text} (saved)`);
        expect(shown(escapeMarkdown(text.trim()))).toBe(text.trim());
        expect(shown(`- ${escapeMarkdown(text)}…`)).toBe(`- ${text.replaceAll("\n", "\n  ")}…`);
      }),
      RUNS,
    );
  });

  test("escaped text too dense to parse still comes out as typed", () => {
    const typed = "*[_".repeat(40_000);
    expect(texts(escapeMarkdown(typed), dialect).map(read).join("")).toBe(typed);
  });
});

describe("WhatsApp", () => {
  test.each([
    ["**https://example.com/pay_now**", "https://example.com/pay_now"],
    [
      "**Pay at https://example.com/pay_now today**",
      "*Pay at* https://example.com/pay_now *today*",
    ],
    ["*ann_lee@example.com*", "ann_lee@example.com"],
    ["***today***", "_*today*_"],
    ["**a** *b* ~~c~~ `d_*e*`", "*a* _b_ ~c~ `d_*e*`"],
    ["# Plan for **today**", "*Plan for today*"],
    ["Plan\n===", "*Plan*"],
    ["**one\ntwo**", "*one*\n*two*"],
    ["un**believ**able", "unbelievable"],
    ["**run `x`, then stop**", "*run* `x`, *then stop*"],
    ["[**Pay**](https://example.com/a_b)", "*Pay* (https://example.com/a_b)"],
    ["```js\nlet a = **b**;\n```", "```\nlet a = **b**;\n```"],
    ["> **a**\n> b", "> *a*\n> b"],
  ])("renders %j", (markdown, expected) => {
    expect(texts(markdown, whatsapp)).toEqual([expected]);
  });

  test("closes and reopens emphasis and code that cross the limit", () => {
    expect(texts("**one two three four**", whatsapp, 12)).toEqual(["*one two*", "*three four*"]);
    expect(texts("```\nif a:\n  b()\n  c()\n```", whatsapp, 20)).toEqual([
      "```\nif a:\n  b()\n```",
      "```\n  c()\n```",
    ]);
  });
});

describe("Telegram", () => {
  test.each([
    ["***today***", "<i><b>today</b></i>"],
    ["<b>1 & 2</b>", "&lt;b&gt;1 &amp; 2&lt;/b&gt;"],
    ['[a](https://a.example/?b="&c)', '<a href="https://a.example/?b=&quot;&amp;c">a</a>'],
    ["[a](javascript:alert(1))", "a (javascript:alert(1))"],
    ["[a](tg://user?id=1)", "a (tg://user?id=1)"],
    ["**a `b`**", "<b>a</b> <code>b</code>"],
    ["> a\n> > b", "<blockquote>a\n&gt; b</blockquote>"],
    ["```c++\na<b\n```", '<pre><code class="language-c++">a&lt;b</code></pre>'],
    ['```"><i>\na\n```', "<pre>a</pre>"],
  ])("renders %j", (markdown, expected) => {
    expect(texts(markdown, telegram)).toEqual([expected]);
  });

  test("counts the text after parsing", () => {
    expect(texts("**a & b**", telegram, 5)).toEqual(["<b>a &amp; b</b>"]);
  });

  test("keeps a link's address in the plain form", () => {
    const [part] = renderParts("**[Pay](https://a.example)**", telegram, 4096);
    expect(part?.plain).toBe("Pay (https://a.example)");
  });
});

test("the terminal is sent no control characters", () => {
  expect(texts("**a**\u001B[2J&#27;&#13;b", terminal)).toEqual(["a\uFFFD[2J\uFFFD\uFFFDb"]);
});
