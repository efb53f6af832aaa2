import { expect, test } from "vitest";
import { ORDINARY, PROMISING } from "../../test/samples/promises.ts";
import { timesIn } from "../time/time-words.ts";
import type { Step } from "./entries.ts";
import { mayPromise, PROMISE_MARK, withoutMark } from "./promises.ts";

function isSuspect([text, reply]: [string, string]) {
  const draft: Step = { role: "assistant", text: reply, calls: [], journal: [] };
  return mayPromise([{ role: "user", label: "", text }], draft);
}

test("few ordinary exchanges are suspect, and only ones that name a time", () => {
  const timed = ORDINARY.filter(([request]) => timesIn(request).length > 0);
  expect([ORDINARY.length, timed.length]).toEqual([74, 27]);
  expect(ORDINARY.filter(isSuspect).map(([request]) => request)).toEqual([
    "How many hours is the flight to Tokyo?",
    "Draft a message telling Sam I'll be late on Monday",
  ]);
});

test("most promises are suspect even without the mark, and all are with it", () => {
  expect(PROMISING).toHaveLength(40);
  expect(PROMISING.filter((it) => !isSuspect(it)).map(([request]) => request)).toEqual([
    "Remind me later to stretch",
    "Let me know when the parcel ships",
  ]);
  const marked = PROMISING.filter(([request, reply]) => isSuspect([request, reply + PROMISE_MARK]));
  expect(marked).toEqual(PROMISING);
});

test.each(["<later/>", "<later />", "<LATER>", "`<later/>`", "<later></later>"])(
  "the mark written as %s counts, and is never shown",
  (mark) => {
    expect(isSuspect(["Keep me posted", `I will. ${mark}`])).toBe(true);
    expect(withoutMark(`I will. ${mark}`)).toBe("I will.");
  },
);

test.each("en es pt fr de it nl pl tr id ru uk ar hi zh ja ko th".split(" "))(
  "CLDR's weekdays, tomorrow and delays are times in %s",
  (locale) => {
    const weekday = new Intl.DateTimeFormat(locale, { weekday: "long", timeZone: "UTC" });
    const relative = new Intl.RelativeTimeFormat(locale, { numeric: "auto" });
    const phrases = [
      ...[1, 2, 3, 4, 5, 6, 7].map((day) => weekday.format(Date.UTC(2024, 0, day))),
      relative.format(1, "day"),
      ...(["minute", "hour"] as const).map((unit) => relative.format(5, unit)),
    ];
    expect(phrases.filter((phrase) => timesIn(phrase).length === 0)).toEqual([]);
  },
);

test.each([
  ["Can you remind me about the dentist tomorrow at 9?", "Sure, I'll remind you!"],
  [
    "remind me about rent tomorrow at 9am",
    "Sure, I'll remind you tomorrow at 9:00. Anything else?",
  ],
  ["don't let me forget the dentist", "I'll remind you tomorrow at 9."],
  ["Recuérdame el alquiler el viernes", "¡Vale!"],
])("%s / %s is suspect", (request, reply) => {
  expect(isSuspect([request, reply])).toBe(true);
});

test.each([
  ["weather tomorrow", "Sunny."],
  ["I slept 8 hours today", "Well done!"],
  ["I'm going to the gym tomorrow", "Enjoy."],
])("%s / %s costs no further call", (request, reply) => {
  expect(isSuspect([request, reply])).toBe(false);
});
