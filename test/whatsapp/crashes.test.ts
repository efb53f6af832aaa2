import { setTimeout as sleep } from "node:timers/promises";
import * as fc from "fast-check";
import { expect, onTestFinished, test } from "vitest";
import { until } from "../support/until.ts";
import { startWhatsApp } from "../support/whatsapp.ts";
import { acknowledge, nonce, noncesIn } from "./nonces.ts";

const SEED = Number(process.env.CRASH_SEED ?? 1);
const VICTIMS = ["host", "workerd", "everything"] as const;
const KILLS = 8;
const MESSAGES_PER_KILL = 25;

test("through kill -9 of the host, workerd or everything, 200 messages are answered once each", async () => {
  const wa = await startWhatsApp();
  onTestFinished(() => wa.close());
  const people = [wa.owner, await wa.member("Ann"), await wa.member("Bob"), await wa.member("Cy")];
  const group = await wa.group(people);
  const draws = await fc.sample(fc.noBias(fc.nat(2 ** 30)), { seed: SEED, numRuns: 2000 });
  let drawn = 0;
  const below = (limit: number) => draws[drawn++ % draws.length]! % limit;

  const rounds = Array.from({ length: KILLS }, (_, round) => ({
    // Every victim has its turn, whatever the seed.
    victim: VICTIMS[(round + SEED) % VICTIMS.length]!,
    killAfterMs: 50 + below(400),
    messages: Array.from({ length: MESSAGES_PER_KILL }, (_, index) => ({
      mark: nonce(round * MESSAGES_PER_KILL + index),
      from: people[below(people.length)]!,
      chat: below(3) === 0 ? group : wa.linked,
      gapMs: below(40),
    })),
  }));
  wa.model.script = async (request) => {
    await sleep(below(60));
    return acknowledge(request);
  };

  for (const { victim, killAfterMs, messages } of rounds) {
    const killing = sleep(killAfterMs).then(() => wa.errand.kill(victim));
    for (const { mark, from, chat, gapMs } of messages) {
      await from.send(chat, `Pip ${mark}`);
      await sleep(gapMs);
    }
    await killing;
    if (victim === "everything") await wa.errand.start();
    // The next kill then falls while this one's backlog is being worked through.
    await wa.linked.onlineDevice();
    await wa.errand.untilHealthy();
  }

  const sent = rounds.flatMap(({ messages }) => messages);
  const chats = [
    ...people.map((reader) => ({ reader, chat: wa.linked })),
    ...people.map((reader) => ({ reader, chat: group })),
  ];
  // A last message in each chat is answered after all that came before it, repeats included.
  for (const [index, { reader, chat }] of chats.entries()) {
    sent.push({ mark: nonce(1000 + index), from: reader, chat, gapMs: 0 });
    await reader.send(chat, `Pip ${nonce(1000 + index)}`);
  }
  for (const { reader, chat } of chats) {
    const expected = sent
      .filter((it) => it.chat === chat && (chat === group || it.from === reader))
      .map(({ mark }) => mark);
    const answered = () => noncesIn(wa.texts(reader, chat).join(" "));
    const missing = () => expected.filter((mark) => !answered().includes(mark));
    await until(
      () => missing().length === 0,
      () => `answers to ${missing()} among ${JSON.stringify(wa.texts(reader, chat))}`,
    );
    expect(answered()).toEqual(expected);
    expect(wa.texts(reader, chat).filter((text) => !/^Got( n\d+x)+$/.test(text))).toEqual([]);
  }
  expect([...wa.linked.devices.keys()]).toEqual([1]);
}, 600_000);
