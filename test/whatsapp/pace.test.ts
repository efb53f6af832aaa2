/** The limits that stop bots, and the people whom they must never stop. */
import { randomBytes } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { afterAll, beforeAll, expect, test } from "vitest";
import { until } from "../support/until.ts";
import { startWhatsApp, type WhatsAppInstallation } from "../support/whatsapp.ts";
import type { Phone } from "../whatsapp-server/src/index.ts";
import { withContext } from "./content.ts";
import { acknowledge, nonce, noncesIn } from "./nonces.ts";

let wa: WhatsAppInstallation;

beforeAll(async () => {
  wa = await startWhatsApp();
  wa.when("Minutes of meeting", acknowledge);
});
afterAll(() => wa.close());

const isPaused = async ({ lid }: Phone) =>
  (await wa.decisions()).some(({ chat, reason }) => chat === lid && reason === "loop");

/** Resolves once `isAnswered` holds, and fails at once if the guard pauses the person instead. */
async function expectAnswered(person: Phone, isAnswered: () => boolean) {
  const isReported = () => wa.texts(wa.owner).some((text) => text.includes(person.name));
  await until(() => isAnswered() || isReported(), `an answer to ${person.name}`);
  expect(await isPaused(person)).toBe(false);
  expect(isAnswered()).toBe(true);
}

async function expectReplyTo(person: Phone, content: Parameters<Phone["send"]>[1]) {
  const count = wa.texts(person).length;
  await person.send(wa.linked, content);
  await expectAnswered(person, () => wa.texts(person).length > count);
}

const STREAMS = [3, 60, 100].flatMap((gapMs) =>
  [true, false].map((isForwarded) => ({ gapMs, isForwarded })),
);

test.concurrent.for(STREAMS)(
  "30 forwarded messages $gapMs ms apart (flagged: $isForwarded), and the next question, are answered",
  async ({ gapMs, isForwarded }) => {
    // Each stream has the installation almost to itself, so that answers can keep up with it.
    await sleep(gapMs * (isForwarded ? 5 : 30));
    const ann = await wa.member(`Ann ${gapMs} ${isForwarded}`);
    const nonces = Array.from({ length: 30 }, (_, index) => nonce(index));
    for (const mark of nonces) {
      const text = `Minutes of meeting ${mark}: ${"the roof was discussed at length. ".repeat(30)}`;
      await ann.send(wa.linked, withContext(text, { isForwarded }));
      await sleep(gapMs);
    }
    const answered = () => noncesIn(wa.texts(ann).join(" "));
    await expectAnswered(ann, () => answered().length >= 30);
    expect(answered()).toEqual(nonces);

    // She typed this while she waited.
    await expectReplyTo(ann, "Now please sum all of those up for me");
  },
);

test.concurrent("a quick person is answered every time", async () => {
  const bob = await wa.member("Bob");
  const words = ["yes", "no", "ok", "b", "why?", "ok", "the red one", "no", "haha", "go on"];
  for (const text of [...words, ...words, ...words]) {
    await expectReplyTo(bob, text);
    await sleep(200);
  }
});

test.concurrent("someone who asks for the same thing again and again is answered", async () => {
  const cleo = await wa.member("Cleo");
  for (let round = 0; round < 6; round++) {
    await expectReplyTo(cleo, "another joke");
    await sleep(1000);
  }
});

test.concurrent("someone who sends one photo after another is answered", async () => {
  const dev = await wa.member("Dev");
  for (let round = 0; round < 6; round++) {
    const imageMessage = await wa.whatsapp.media.upload(randomBytes(64), "image");
    await expectReplyTo(dev, { imageMessage });
    await sleep(1000);
  }
});

test.concurrent.for([
  { name: "Bakery", mostReplies: 8, answer: () => "We are closed, back Monday" },
  {
    name: "Chatbot",
    mostReplies: 20,
    answer: (round: number) => `What a fine point, number ${round}! May I help with anything else?`,
  },
])("Two bots talk forever: $name", async ({ name, mostReplies, answer }) => {
  const bot = await wa.member(name);
  const alerts = () => wa.texts(wa.owner).filter((text) => text.includes(name));
  for (let round = 0; alerts().length === 0; round++) {
    expect(round).toBeLessThanOrEqual(mostReplies);
    await bot.send(wa.linked, answer(round));
    await until(() => wa.texts(bot).length > round || alerts()[0], "a reply or an alert");
  }
  const [replies, typing] = [wa.texts(bot).length, bot.typing.length];
  await wa.verdict(bot, "Are you still there?");
  await wa.verdict(bot, "/help");
  await wa.ask(await wa.member(`After ${replies}`), "And me?");

  expect(await isPaused(bot)).toBe(true);
  expect([wa.texts(bot).length, bot.typing.length]).toEqual([replies, typing]);
  expect(alerts()).toEqual([expect.stringContaining("like a bot")]);
});
