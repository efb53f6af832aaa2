import * as fc from "fast-check";
import { encode } from "uqr";
import { expect, test } from "vitest";
import { drawQr, printable } from "./output.ts";

test("text loses its terminal commands and keeps its words, lines and emoji", () => {
  const text = "\x1b]0;title\x07\x1b[2Jone\rtwo\x9b1A\u202e\n\t👩‍👩‍👧 שלום";
  expect(printable(text)).toBe("onetwo\n\t👩‍👩‍👧 שלום");
});

test("no control character survives, however sequences are nested", async () => {
  const unit = fc.constantFrom(..."\x1b\x9b\x9d\x07\x08\r\x7f\0[];1mJ\\a");
  const property = fc.asyncProperty(fc.string({ unit }), async (text) => {
    expect(printable(text)).not.toMatch(/\p{Cc}/u);
  });
  await fc.assert(property, { seed: 1 });
});

test("a QR code is black on white whatever the terminal's colours", () => {
  const rows = drawQr("2@pairing").split("\n");
  const isDark = rows.flatMap((row) => {
    const [before, after] = ["\x1b[38;5;231;48;5;16m", "\x1b[0m"];
    expect([row.startsWith(before), row.endsWith(after)]).toEqual([true, true]);
    const cells = row.slice(before.length, -after.length).split("");
    return ["█▀", "█▄"].map((lit) => cells.map((cell) => !lit.includes(cell)));
  });
  const { data, size } = encode("2@pairing", { border: 3 });
  expect(isDark.slice(0, size)).toEqual(data);
});
