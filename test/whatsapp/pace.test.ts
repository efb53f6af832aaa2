/** The limits that stop bots, and the people whom they must never stop. */
import { setTimeout as sleep } from "node:timers/promises";
import { afterAll, beforeAll, expect, test } from "vitest";
import { until } from "../support/until.ts";
import { startWhatsApp, type WhatsAppInstallation } from "../support/whatsapp.ts";
import type { Phone } from "../whatsapp-server/src/index.ts";

let wa: WhatsAppInstallation;

beforeAll(async () => {
  wa = await startWhatsApp();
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

test.concurrent("a quick person is answered every time", async () => {
  const bob = await wa.member("Bob");
  const words = ["yes", "no", "ok", "b", "why?", "ok", "the red one", "no", "haha", "go on"];
  for (const text of [...words, ...words, ...words]) {
    await expectReplyTo(bob, text);
    await sleep(200);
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
