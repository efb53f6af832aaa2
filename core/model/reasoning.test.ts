import * as fc from "fast-check";
import { expect, test } from "vitest";
import { withoutReasoning } from "./reasoning.ts";

test.each([
  ["<think>hm</think>\n\nYes.", "Yes."],
  ["<thinking>a ` b</thinking>Yes.<THOUGHT>c</THOUGHT>", "Yes."],
  ["the template opened this\n</think>\nYes.", "Yes."],
  ["<think>cut off midway", ""],
  ["Yes.\n<think>cut off midway", "Yes."],
  ["<think>a</think><think>cut off midway", ""],
])("reasoning is removed from %j", (answer, shown) => {
  expect(withoutReasoning(answer)).toBe(shown);
});

test.each([
  "Models write `<think>` and `</think>`.",
  "```\n<think>\nan example\n</think>\n```",
  "A <think> tag opens it.",
  "1 < 2",
])("%j stays as it is", (answer) => {
  expect(withoutReasoning(answer)).toBe(answer);
});

test("whatever a leading block holds, only the answer after it is shown", async () => {
  const unit = fc.constantFrom("a", " ", "\n", "`", "```", "<", ">", "😀");
  const text = fc.string({ unit });
  await fc.assert(
    fc.property(text, text, (reasoning, answer) => {
      expect(withoutReasoning(`<think>${reasoning}</think>${answer}`)).toBe(answer.trim());
    }),
    { seed: 1 },
  );
});
