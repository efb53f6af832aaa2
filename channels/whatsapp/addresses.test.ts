import * as fc from "fast-check";
import { getCountries, getExampleNumber } from "libphonenumber-js/mobile";
import examples from "libphonenumber-js/mobile/examples";
import { describe, expect, test } from "vitest";
import { displayNumber, parseEntry, splitEntries } from "./addresses.ts";

const US = "12025550100";
const UK = "447700900001";
const GERMANY = "4915112345000";
const BRAZIL = "553190000100";
const parse = (typed, home?: string) => parseEntry(typed, home, { final: true });
const number = (digits) => ({ kind: "number", digits });

describe("splitEntries", () => {
  test.each([
    ["+1 (202) 555-0142", ["+1 (202) 555-0142"]],
    ["0049 15112345678", ["0049 15112345678"]],
    ["a,b;c\r\nd，e،f、g,, ,", ["a", "b", "c", "d", "e", "f", "g"]],
    [`["12025550142", '*', “+44 20”]`, ["12025550142", "*", "+44 20"]],
    ["+1 202 555 0142 (+44) 20 7946 0000", ["+1 202 555 0142", "(+44) 20 7946 0000"]],
    ["12025550142 12025550143", ["12025550142", "12025550143"]],
    ["1@lid 2-3@g.us 202 555 0142 *", ["1@lid", "2-3@g.us", "202 555 0142", "*"]],
    ["Ann O'Neil +1 202 555 0142", ["Ann O'Neil +1 202 555 0142"]],
    ["Ann\t202 555 0142\t07700 900123", ["Ann 202 555 0142", "07700 900123"]],
    [" ", []],
  ])("splits %j", (typed, items) => {
    expect(splitEntries(typed)).toEqual(items);
  });

  test("finds every number again, whatever separates them", async () => {
    const phone = fc
      .constantFrom(...getCountries())
      .map((code) => getExampleNumber(code, examples));
    const gap = fc.constantFrom(",", " ; ", "\n", " ", "\t", "，", '","');
    await fc.assert(
      fc.property(fc.array(phone), gap, (phones, separator) => {
        const items = splitEntries(phones.map((one) => one.formatInternational()).join(separator));
        expect(items.map((item) => parse(item))).toEqual(
          phones.map((one) => number(one.number.slice(1))),
        );
      }),
      { seed: 1 },
    );
  });
});

describe("parseEntry", () => {
  describe.each([undefined, US, UK, GERMANY, BRAZIL])("with home %s", (home) => {
    test.each([
      ...[
        "+1 (202) 555-0142",
        "12025550142",
        "1.202.555.0142",
        "tel:+1-202-555-0142",
        "12025550142.0",
        "https://wa.me/12025550142?text=12345",
        "\u202A+1\u00A0202\u2011555\u20110142\u202C",
        "+١ ٢٠٢ ٥٥٥ ٠١٤٢",
        "＋１２０２５５５０１４２",
        "+१२०२५५५०१४२",
        "Ann (flat 2): +1 202 555 0142",
        "Ann <+12025550142>",
      ].map((typed) => [typed, "12025550142"]),
      ...[
        "0044 20 7946 0000",
        "011 44 20 7946 0000",
        "+44 (0)20 7946 0000",
        "+44 020 7946 0000",
      ].map((typed) => [typed, "442079460000"]),
      ["447700900123", "447700900123"],
      ["4915112345678", "4915112345678"],
      ["+55 31 99000-0142", "5531990000142"],
      ["553190000142", "553190000142"],
      ["+52 1 55 1234 5678", "5215512345678"],
      ["525512345678", "525512345678"],
      ["5491123456789", "5491123456789"],
      ["+54 11 2345 6789", "541123456789"],
    ])("reads %j", (typed, digits) => {
      expect(parse(typed, home)).toEqual(number(digits));
    });
  });

  test.each([
    ["(202) 555-0142", US, "12025550142"],
    ["07700 900123", UK, "447700900123"],
    ["020 7946 0000", UK, "442079460000"],
    ["0114 496 0123", UK, "441144960123"],
    ["0151 12345678", GERMANY, "4915112345678"],
    ["31990000142", BRAZIL, "5531990000142"],
    ["(31) 9000-0142", BRAZIL, "553190000142"],
    ["8 912 345-67-89", "79120000000", "79123456789"],
    ["9198765432", "918123456789", "919198765432"],
    ["131 2555 0142", "8613800000000", "8613125550142"],
  ])("gives %j the country of %s", (typed, home, digits) => {
    expect(parse(typed, home)).toEqual(number(digits));
    expect(parseEntry(typed, undefined, { final: false })).toEqual({ kind: "needs-country" });
  });

  test("waits for a home before it reads bare digits as international", () => {
    expect(parseEntry("12025550142", undefined, { final: false })).toEqual({
      kind: "needs-country",
    });
    expect(parseEntry("+12025550142", undefined, { final: false })).toEqual(number("12025550142"));
  });

  test("never reads one country's mobile number as someone else's", async () => {
    const phone = fc
      .constantFrom(...getCountries())
      .map((code) => getExampleNumber(code, examples));
    await fc.assert(
      fc.property(phone, phone, (own, other) => {
        const [home, abroad] = [own.number.slice(1), other.number.slice(1)];
        const refused = { kind: "invalid", reason: expect.stringContaining("could be") };
        expect([number(abroad), refused]).toContainEqual(parse(abroad, home));
        expect([number(home), refused]).toContainEqual(parse(own.formatNational(), home));
      }),
      { seed: 1, numRuns: 1000 },
    );
  });

  test.each([
    ["*", { kind: "everyone" }],
    ["120363000000000001@G.US", { kind: "group", jid: "120363000000000001@g.us" }],
    ["12025550142-1600000000@g.us", { kind: "group", jid: "12025550142-1600000000@g.us" }],
    ["880000000000142:3@LID", { kind: "person", jid: "880000000000142@lid" }],
    ["12025550142@lid", { kind: "person", jid: "12025550142@lid" }],
    ["+12025550142@c.us", { kind: "person", jid: "12025550142@s.whatsapp.net" }],
  ])("reads %j", (typed, entry) => {
    expect(parse(typed)).toEqual(entry);
  });

  test.each([
    ["1.2026E+10", US, "spreadsheet"],
    ["13125550142", "8613800000000", "could be +86 131 2555 0142 or +1 312 555 0142"],
    ["659-812-3456", undefined, "country code"],
    ["2025550142", undefined, "country code"],
    ["20255501423", US, "not a whole phone number"],
    ["+1 202 555 014", US, "its length"],
    ["0151 1234S678", GERMANY, "not a phone number"],
    ["Ann", US, "not a phone number"],
    ["2025550142@example.com", US, "not a WhatsApp id"],
    ["Ann 202 555 0142@s.whatsapp.net", US, "not a WhatsApp id"],
    ["2025550142 or 2025550143", US, "more than one"],
    ["https://chat.whatsapp.com/Ab12025550142", US, "invite link"],
  ])("refuses %j and says why", (typed, home, cause) => {
    expect(parse(typed, home)).toEqual({ kind: "invalid", reason: expect.stringContaining(cause) });
    expect(parse(typed, home)).toHaveProperty("reason", expect.stringContaining(typed));
  });
});

test.each([
  ["12025550142:3@s.whatsapp.net", "+1 202 555 0142"],
  ["553190000142@s.whatsapp.net", "+55 3190000142"],
  ["12025550142@lid", undefined],
  ["120363000000000001@g.us", undefined],
])("displays %s as %s", (jid, shown) => {
  expect(displayNumber(jid)).toBe(shown);
});
