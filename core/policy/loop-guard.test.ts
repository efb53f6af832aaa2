import * as fc from "fast-check";
import { expect, test } from "vitest";
import { CALM, type LoopWatch, watchArrival } from "./loop-guard.ts";

const SEED = { seed: 2, numRuns: 200 };
const ROUNDS = 300;
const between = (min: number, max: number) => fc.integer({ min, max });
const modelMs = between(0, 5000);
const varied = (round: number, length: number) => `${round} `.padEnd(length, "x");

/** The other side waits for each reply, then writes. Gives the round in which it is paused. */
function converse(
  answerMs: number,
  isOwner: boolean,
  next: (round: number) => { text: string; afterMs: number },
) {
  let [watch, now]: [LoopWatch, number] = [CALM, 0];
  for (let round = 0; round < ROUNDS; round++) {
    const { text, afterMs } = next(round);
    now += afterMs;
    watch = watchArrival(watch, { text, now, isOwner });
    if (watch.isLooping) return round;
    now = Math.max(now, watch.heldUntil ?? 0) + answerMs;
    watch = { ...watch, repliedAt: now };
  }
  return Infinity;
}

test("a quick person is never paused", async () => {
  const turns = fc.array(fc.tuple(between(1, 400), between(500, 3000), between(60, 300)), {
    minLength: 1,
  });
  const spared = fc.property(modelMs, turns, (answerMs, habits) => {
    const paused = converse(answerMs, false, (round) => {
      const [length, readingMs, msPerKey] = habits[round % habits.length];
      const text = varied(round, length);
      return { text, afterMs: readingMs + text.length * msPerKey };
    });
    expect(paused).toBe(Infinity);
  });
  await fc.assert(spared, SEED);
});

test("someone who reads each reply and says 'next' can do so 50 times running", async () => {
  const spared = fc.property(modelMs, between(2000, 60_000), (answerMs, afterMs) => {
    expect(converse(answerMs, false, () => ({ text: "next", afterMs }))).toBeGreaterThan(50);
  });
  await fc.assert(spared, SEED);
});

test("a stream that does not wait for replies is never paused", async () => {
  const gaps = fc.array(between(0, 1400), { minLength: 1 });
  const spared = fc.property(modelMs, gaps, between(1, 2000), (answerMs, gapsMs, length) => {
    let [watch, now, replyAt]: [LoopWatch, number, number] = [CALM, 0, Infinity];
    for (let round = 0; round < ROUNDS; round++) {
      now += gapsMs[round % gapsMs.length];
      if (replyAt <= now) [watch, replyAt] = [{ ...watch, repliedAt: replyAt }, Infinity];
      watch = watchArrival(watch, { text: varied(round, length), now, isOwner: false });
      expect(watch.isLooping).toBeFalsy();
      if (replyAt === Infinity) replyAt = Math.max(now, watch.heldUntil ?? 0) + answerMs;
    }
  });
  await fc.assert(spared, { ...SEED, numRuns: 50 });
});

test("a responder with a few fixed sentences is paused, and soon if it is prompt", async () => {
  const responders = fc.tuple(
    modelMs,
    between(0, 29_000),
    between(12, 500),
    between(1, 3),
    fc.boolean(),
  );
  const caught = fc.property(responders, ([answerMs, afterMs, length, sentences, isOwner]) => {
    const next = (round: number) => ({ text: varied(round % sentences, length), afterMs });
    const isPrompt = length >= 24 && afterMs < 5000;
    expect(converse(answerMs, isOwner, next)).toBeLessThan(isPrompt ? 10 : isOwner ? ROUNDS : 70);
  });
  await fc.assert(caught, SEED);
});

test("a bot that never repeats itself, but writes faster than anyone types, is paused", async () => {
  const bots = fc.tuple(modelMs, between(24, 2000), between(0, 40));
  const caught = fc.property(bots, ([answerMs, length, msPerKey]) => {
    const next = (round: number) => ({ text: varied(round, length), afterMs: length * msPerKey });
    expect(converse(answerMs, false, next)).toBeLessThan(20);
    expect(converse(answerMs, true, next)).toBeLessThan(ROUNDS);
  });
  await fc.assert(caught, SEED);
});

test("an instant responder is paused however little it says", async () => {
  const caught = fc.property(
    modelMs,
    between(0, 400),
    fc.boolean(),
    (answerMs, afterMs, repeats) => {
      const next = (round: number) => ({ text: repeats ? "ok" : `#${round}`, afterMs });
      expect(converse(answerMs, false, next)).toBeLessThan(100);
    },
  );
  await fc.assert(caught, SEED);
});

test.each([300, 2500])("a template with a changing number, after %i ms, is paused", (afterMs) => {
  let watch = CALM;
  let now = 0;
  let rounds = 0;
  while (!watch.isLooping && rounds < 50) {
    const repliedAt = Math.max(now, watch.heldUntil ?? 0);
    now = repliedAt + afterMs;
    const text = `Thanks! Ticket #${1000 + rounds++} has been opened.`;
    watch = watchArrival({ ...watch, repliedAt }, { text, now, isOwner: false });
  }
  expect(watch.isLooping).toBe(true);
});
