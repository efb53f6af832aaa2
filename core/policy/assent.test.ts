import * as fc from "fast-check";
import { expect, test } from "vitest";
import { assentIn } from "./assent.ts";

const YES = ["Yes", "ok!", "Sí, por favor", "d'accord", "好的。", "ДА", "네", "👍🏿", "ｙｅｓ"];
const NO = ["no.", "Don't", "não", "Hayır", "不要！", "нет", "👎"];

test("a plain yes or no is read in any case, width and punctuation", () => {
  expect(YES.filter((text) => assentIn(text) !== true)).toEqual([]);
  expect(NO.filter((text) => assentIn(text) !== false)).toEqual([]);
});

test("a yes with a doubt or a condition added is no answer", async () => {
  const doubt = fc.constantFrom("?", "？", "but", "if", "not", "no", "later", "2", "👎", "吗");
  const gap = fc.constantFrom(" ", ", ", "\n", "... ");
  await fc.assert(
    fc.property(fc.constantFrom(...YES), gap, doubt, fc.boolean(), (yes, between, added, leads) => {
      expect(assentIn((leads ? [added, yes] : [yes, added]).join(between))).toBeUndefined();
    }),
    { seed: 1, numRuns: 500 },
  );
});
