import * as fc from "fast-check";
import { expect, test } from "vitest";
import { voiceNote } from "../../test/stand-ins/model/media.ts";
import { fileName, readOpus, secondsOf } from "./formats.ts";

const seeded = { seed: 5 };

test("a voice note's length is read, and no damage to it throws or makes it free", async () => {
  const note = voiceNote("hello", { seconds: 90 });
  expect(readOpus(note)).toEqual({ channels: 1, seconds: 90 });
  const place = fc.nat(note.length - 1);
  const property = fc.property(place, fc.nat(255), place, (at, byte, cut) => {
    expect(secondsOf(note.with(at, byte))).toBeGreaterThan(0);
    expect(readOpus(note.slice(0, cut))).toBeUndefined();
  });
  await fc.assert(property, seeded);
});

test("a file's name is one short line with no path, and keeps its ending", async () => {
  const property = fc.property(fc.string({ unit: "binary", maxLength: 300 }), (given) => {
    expect(fileName(`../${given}\n.pdf`)).toMatch(/^[^/\\\n\u202e]{0,96}\.pdf$/u);
  });
  await fc.assert(property, seeded);
});
