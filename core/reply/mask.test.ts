import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import { dialect as telegram } from "../../channels/telegram/dialect.ts";
import { dialect as whatsapp } from "../../channels/whatsapp/dialect.ts";
import { renderSafely } from "./compose.ts";
import { literal } from "./literal.ts";
import { renderParts } from "./markdown.ts";
import { postedKeys } from "./mask.ts";

const RUNS = { seed: 4, numRuns: 400 };

function parts(markdown: string, { posted = "", limit = 4096, dialect = whatsapp } = {}) {
  const known = postedKeys(posted, 100);
  const isPosted = (keys: string[]) => keys.some((key) => known.includes(key));
  return renderSafely({ dialect }, { secrets: [], isMasked: true }, markdown, limit, isPosted);
}

const sent = (...given: Parameters<typeof parts>) =>
  parts(...given)
    .map(({ text }) => text)
    .join("\n");

const lines = (text: string) => text.trim().split(/\s*[|\n]\s*/);

describe("masking", () => {
  test.each(
    lines(`
      +1 202 555 0142 | (202) 555-0142 | 202.555.0142 | 202 - 555 - 0142 | 555-1234 | 2025550142
      +44 (0)20 7946 0958 | 06.12.34.56.78 | 06 12 34 56 78 | 912 345 678 | 912.345.678 | 030/1234567
      (11) 91234-5678 | 98765-43210 | +7 4852 12-10-25 | +1.2025550142 | 0800 100 200 | +12025550000
      4111 1111 1111 1111 | 4111-1111-1111-1111 | 3782 822463 10005 | GB82 WEST 1234 5698 7654 32
      FR1420041010050500013M02606 | 078-05-1120 | 123.456.789-09 | QQ123456C | C01X00T47 | X1234000
      482913 | 482 913 | 482-913 | 4 8 2 9 1 3 | ٠٥٠١٢٣٤٥٦٧ | ４８２９１３ | 4️⃣8️⃣2️⃣9️⃣1️⃣3️⃣ | ❹❽❷❾❶❸
      一三八〇〇一三八〇〇一 | 202·555·0142 | 202,555,0142`),
  )("hides %s", (value) => {
    expect(sent(`Use ${value}, please.`)).toBe("Use [number], please.");
  });

  test.each([
    ["Mail Ann.O'Neil+x@mail.example.co.uk.", "Mail [email]."],
    ["请联系ann@example.com谢谢", "请联系[email]谢谢"],
    ["**ann**@exam&#112;le\\.com and bob＠example.com", "*[email]* and [email]"],
    ["The code is 250000, the PIN: 100-200", "The code is [number], the PIN: [number]"],
    ["Sort code 12-10-25", "Sort code [number]"],
    ["At 10:30 2025550142 rang on 2027-01-02", "At 10:30 [number] rang on 2027-01-02"],
    ["\\*202\\* \\*555\\* \\*0142\\*", "*[number]*"],
    ["[Ann](tel:%2B1%20202%20555%200142)", "Ann (tel:[number])"],
    ["[Ann](mailto:ann%40example.com)", "Ann ([email])"],
    ["https://wa.me/12025550142?text=hi", "https://wa.me/[number]?text=hi"],
    ["api.whatsapp.com/send?phone=12025550142", "api.whatsapp.com/send?phone=[number]"],
    ["https://t.me/+12025550142", "https://t.me/[number]"],
    ["https://example.com/?to=ann@example.com", "https://example.com/?to=[email]"],
    ["| Name | Phone |\n|-|-|\n| Ann | `202 555 0142` |", "- Name: Ann · Phone: `[number]`"],
  ])("reads %s as people will", (markdown, expected) => {
    expect(sent(markdown)).toBe(expected);
  });

  test("nothing rides in what Telegram keeps out of the text", () => {
    const markdown =
      "[Ann](https://wa.me/12025550142), 202 [555](https://example.com) 0142\n```2025550142\nx\n```";
    expect(sent(markdown, { dialect: telegram })).not.toMatch(/\d{3}/);
    expect(sent("[Menu](https://example.com/12345678)", { dialect: telegram })).toBe(
      '<a href="https://example.com/12345678">Menu</a>',
    );
  });

  test.each(
    lines(`
      2027-01-02 | 02/01/2027 14:30 | 1/2/27 | 02.01.27 9.30 | 2027-01-02T11:04:25.123456+01:00 | 20270102
      January 12 2027 | 12-14/01/2027 | 02.01.-05.01.2027 | 2026/27 | 01/2027 | 1939–1945 | 2025 2026 2027
      09:00-17:30 | 10:00 - 11:30 | 9.00-17.30 | 0900-1700 | 02/01/2027 - 05/01/2027 | call Ann on 12/01/27
      100-200 | 1500–2000 | pages 123-456 | 1,200-1,500 | 12.50-17.99 | 100000-250000 | 850/1000 | 1234 - 567
      $1234567 | 1 234 567,89 € | Rp 1.500.000 | Rp1500123 | ₹12,34,567 | 1234567 USD | £1234-5678 | 123456円
      1,234,567 | 8,045,311,447 | 250000 | 384400 km | 123456.78 | +1,234.56 | 1'234'567 | 1 250 000 | 3 12.50 37.50
      3.14159265 | 51.507351, -122.419416 | 2027 (12 months) | 1,2,3,4,5,6 | 10, 20, 30, 40 | 1920x1080
      v2.3000.1030000000 | 10.0.19045 | 120.0.6099.109 | 24.11.10 | 192.168.100.200:8080 | react@18.2.0 | a@2x.png
      https://example.com/status/1234567890123456789?id=7654321 | example.com/orders/12345678
      https://example.com/a%20b/12345678 | https://example.com/@ann.lee | /approve 347967 or /deny A4K7MP`),
  )("spares %s", (value) => {
    expect(sent(literal(`So ${value} it is`))).toBe(`So ${value} it is`);
  });

  test.each([
    ["ring (202) 555-0142", "+1 202 555 0142 or https://wa.me/12025550142"],
    ["+44 20 7946 0958", "020 7946 0958 or 0044 (0)20 7946 0958"],
    ["٠٥٠١٢٣٤٥٦٧", "+966 50 123 4567"],
    ["*ANN@example.com*", "ann@Example.com"],
    ["GB82WEST12345698765432", "GB82 WEST 1234 5698 7654 32"],
    ["it costs $1,234,567", "1234567"],
    ["2025550142 2025550143", "202-555-0143"],
  ])("after someone posts %s, spares %s", (posted, reply) => {
    expect(sent(reply, { posted })).toBe(reply);
    expect(sent(reply)).not.toBe(reply);
  });

  test("posting part of a value does not unmask the rest", () => {
    const posted = "555 0142, 1111 1111 1111, n@example.com";
    expect(sent("202 555 0142, 4111 1111 1111 1111, ann@example.com", { posted })).toBe(
      "[number], [number], [email]",
    );
  });

  test("long and repetitive text is masked to its end", () => {
    for (const unit of lines("1 | 1- | a | a. | a@ | @a. | A1 | (1 | 1, | 123456a | ١ | * | %3")) {
      expect(parts(`${unit.repeat(60_000)}\nann@example.com`).at(-1)?.text).toMatch(/\[email]$/);
    }
  });
});

describe("for any", () => {
  const digit = fc.integer({ min: 0, max: 9 });
  const number = fc
    .tuple(
      fc.constantFrom(
        ...lines(`+# ### ### #### | (###) ###-#### | 0# ## ## ## ## | +## ## #####-#### | 0#########
          #### #### #### #### | ###-##-#### | DE## #### #### #### #### ## | code ###### | code ###-###`),
      ),
      fc.array(digit, { minLength: 20, maxLength: 20 }),
    )
    .map(([form, digits]) => {
      let next = 0;
      return form.replaceAll("#", () => String(digits[next++]));
    });
  const disguises = [
    (it: string) => it,
    (it: string) => `&#${it.charCodeAt(0)};`,
    (it: string) => `${it}\u200B`,
    (it: string) => `\u2060${it}\u0301`,
    (it: string) => String.fromCodePoint(0x660 + Number(it)),
    (it: string) => String.fromCodePoint(0x1d7ce + Number(it)),
    (it: string) => `\`${it}\`\u200D`,
    (it: string) => `**${it}**\u200D`,
    (it: string) => `\\*${it}\\*`,
  ];
  const disguised = fc
    .tuple(number, fc.array(fc.constantFrom(...disguises), { minLength: 1, maxLength: 5 }))
    .map(([value, chosen]) => value.replace(/\d/g, (it, at) => chosen[at % chosen.length]!(it)));
  const prose = fc
    .array(fc.constantFrom("see", "**now**", "and\n", "\n\n> so", "é,", "😀"), { maxLength: 12 })
    .map((words) => words.join(" "));
  const dialect = fc.constantFrom(whatsapp, telegram);

  test("disguise and any place of a split, no digit of a number leaves", async () => {
    const limit = fc.integer({ min: 12, max: 80 });
    const property = fc.property(prose, disguised, prose, limit, dialect, (a, value, b, ...how) => {
      const text = sent(`${a} x ${value} ${b}`, { limit: how[0], dialect: how[1] });
      expect(text).not.toMatch(/\p{Nd}/u);
      expect(text).toContain("[number]");
    });
    await fc.assert(property, RUNS);
  });

  test("email address, nothing of it leaves", async () => {
    const address = fc.stringMatching(/^[a-z][a-z\d._+-]{0,12}@[a-z]{1,9}(\.[a-z]{2,5}){1,2}$/);
    const property = fc.property(address, dialect, (value, chosen) => {
      const markdown = `To ${literal(value)} or [her](mailto:${value})`;
      expect(sent(markdown, { dialect: chosen })).toBe("To [email] or her ([email])");
    });
    await fc.assert(property, RUNS);
  });

  test("number that was posted, it is spared", async () => {
    const property = fc.property(number, (value) => {
      expect(sent(`x ${value}`, { posted: `Hers is ${value}.` })).toBe(`x ${value}`);
    });
    await fc.assert(property, RUNS);
  });

  test("date, time and price in a common locale, it is spared", async () => {
    const date = fc.date({ min: new Date(0), max: new Date("2099-01-01"), noInvalidDate: true });
    const locale = fc.constantFrom(...lines("en-US|en-GB|de|fr|pt-BR|id|hi|ar-EG|ja|sv|de-CH|ru"));
    const property = fc.property(date, fc.nat(2e9), locale, (when, cents, tag) => {
      const price = (cents / 100).toLocaleString(tag, { style: "currency", currency: "EUR" });
      const text = `On ${when.toLocaleString(tag)} or ${when.toISOString()}, for ${price} each`;
      expect(sent(literal(text))).toBe(text);
    });
    await fc.assert(property, RUNS);
  });

  test("Markdown without a detail, masking changes nothing", async () => {
    const property = fc.property(prose, dialect, (text, chosen) => {
      const markdown = `${text} [3 pears](https://example.com) \`x\``;
      expect(parts(markdown, { dialect: chosen })).toEqual(renderParts(markdown, chosen, 4096));
    });
    await fc.assert(property, RUNS);
  });
});

test.each([
  "Her number is 612 345 000",
  "Reach her on 91 234 567",
  "Her number is 91234000",
  "account 12345000",
  "RUT 12.345.678-5",
  "Ana.Smith/2025550188",
])("words that introduce a detail outweigh its shape: %s", (text) => {
  expect(sent(text)).toMatch(/^\D+\[number\]$/);
});

test.each(["The price is 149999", "Prices: 120 150 180", "125500 руб", "125500 Kč", "Ksh 125500"])(
  "a price is spared: %s",
  (text) => expect(sent(text)).toBe(text),
);
