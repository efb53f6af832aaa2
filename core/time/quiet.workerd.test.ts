import { expect, test } from "vitest";
import { describeQuiet, parseQuiet, quietUntil } from "./quiet.ts";

test.each([
  ["22-7", "22:00 to 07:00"],
  ["22:00–07:00", "22:00 to 07:00"],
  ["10pm to 7am", "22:00 to 07:00"],
  ["from 10:30 PM until 6.45 a.m.", "22:30 to 06:45"],
  ["２２ ７", "22:00 to 07:00"],
  ["midnight-8", "00:00 to 08:00"],
  ["13h-24h", "13:00 to 00:00"],
  ["1-3pm", "Is 1 morning or evening"],
  ["10-7", "Is 10 morning or evening"],
  ["7-7", "different times"],
  ["25-7", "a start and an end"],
  ["22", "a start and an end"],
])("quiet hours typed as %s", (typed, expected) => {
  const parsed = parseQuiet(typed);
  expect("problem" in parsed ? parsed.problem : describeQuiet(parsed)).toContain(expected);
});

test.each([
  ["2027-01-06T21:59+01:00", 22, 7, undefined],
  ["2027-01-06T22:00+01:00", 22, 7, "2027-01-07T07:00+01:00"],
  ["2027-01-07T06:59+01:00", 22, 7, "2027-01-07T07:00+01:00"],
  ["2027-01-07T07:00+01:00", 22, 7, undefined],
  ["2027-01-07T14:00+01:00", 13, 15, "2027-01-07T15:00+01:00"],
  ["2027-03-27T23:00+01:00", 22, 7, "2027-03-28T07:00+02:00"],
  ["2027-03-27T23:00+01:00", 22, 2.5, "2027-03-28T03:00+02:00"],
  ["2027-10-31T02:15+01:00", 22, 2.5, undefined],
])("at %s, quiet from %d to %d ends at %s", (at, from, to, end) => {
  expect(quietUntil(Date.parse(at), "Europe/Madrid", { from: from * 60, to: to * 60 })).toBe(
    end && Date.parse(end),
  );
});
