import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { rmSync } from "node:fs";
import { text } from "node:stream/consumers";
import { afterAll, beforeAll, describe, expect, onTestFinished, test, vi } from "vitest";
import { waitFor } from "../whatsapp-server/src/index.ts";
import { buildImage } from "./image.ts";
import type { Rig } from "./rig.ts";
import { pollingRig, telegramRig } from "./telegram-rig.ts";
import { newId, textOf, type WhatsAppRig, whatsAppRig } from "./whatsapp-rig.ts";

// Every test here runs the host from just the files that its Dockerfile copies.
const image = buildImage();
const command = ["--import", import.meta.resolve("./crash-at.mjs"), ...image.command];
afterAll(() => rmSync(image.folder, { recursive: true }));

/** Runs `trigger`, and waits for the host to be killed at the last of `statements`. */
async function crashAt<Result>(rig: Rig, statements: string[], trigger: () => Result) {
  const child = rig.child!;
  child.send(statements);
  await once(child, "message");
  const [[, signal], result] = await Promise.all([once(child, "exit"), trigger()]);
  expect(signal).toBe("SIGKILL");
  return result;
}

test.for(["SIGTERM", "a closed IPC channel"])("the host exits cleanly on %s", async (cause) => {
  const { rig } = await pollingRig({ command: image.command });
  if (cause === "SIGTERM") rig.child!.kill("SIGTERM");
  else rig.child!.disconnect();
  expect(await once(rig.child!, "exit")).toEqual([0, null]);
});

test("a missing setting ends the process with its name", () => {
  const { status, stderr } = spawnSync(process.execPath, image.command, {
    env: {},
    encoding: "utf8",
  });
  expect(status).toBe(1);
  expect(stderr).toContain("ERRAND_HOST_DATA is not set");
});

test("a second host waits for the folder, takes over from a dying one, and refuses a live one", async () => {
  const { rig } = await telegramRig({ command: image.command });
  const start = () => {
    const child = spawn(process.execPath, image.command, { env: rig.env });
    onTestFinished(() => void child.kill("SIGKILL"));
    return child;
  };
  expect(await text(start().stderr)).toContain("Another socket host is using");
  const successor = start();
  setTimeout(() => void rig.stopHost(), 300);
  expect(String(await once(successor.stdout, "data"))).toContain("host.listening");
});

test.for([
  ["before it is on disk", ["INSERT INTO spool", "COMMIT"]],
  ["before the Worker's answer is recorded", ["DELETE FROM spool"]],
] as const)("a Telegram update survives kill -9 %s", async ([, statements]) => {
  const { rig, worker, ana, arrival } = await pollingRig({ command });
  await crashAt(rig, [...statements], () => ana.send("precious"));
  worker.batches.length = 0;
  await rig.startHost();
  await arrival("precious");
  expect((await rig.until(({ outages }) => outages[0])).outages).toHaveLength(1);
});

describe("WhatsApp under kill -9", () => {
  let wa: WhatsAppRig;

  beforeAll(async () => {
    // The virtual phones' libsignal prints its sessions.
    for (const level of ["info", "warn"] as const) vi.spyOn(console, level).mockReturnValue();
    wa = await whatsAppRig({ command });
    await wa.pair();
  });
  afterAll(() => wa.close());

  test.for([
    ["direct", "while its ratchet step is saved", ["INTO whatsapp_plaintexts", "COMMIT"]],
    ["direct", "after its receipt", ["INSERT INTO spool"]],
    ["group", "after its receipt", ["INSERT INTO spool"]],
  ] as const)("a %s message survives a kill %s", async ([kind, when, statements]) => {
    const { rig, owner } = wa;
    const ann = wa.phone();
    const chat = kind === "group" ? wa.whatsapp.addGroup("Team", [owner, ann]) : owner;
    const device = await owner.onlineDevice();
    const id = await crashAt(rig, [...statements], () => ann.send(chat, "precious"));
    await waitFor("the server to notice", () => !device.isOnline);
    const isRedelivered = device.queue.some(({ attrs }) => attrs.id === id);
    expect(isRedelivered).toBe(when !== "after its receipt");

    await rig.startHost();
    await wa.event(id);
    expect((await wa.forwardedOf(id)).map(textOf)).toEqual(["precious"]);
    expect(ann.receipts.map(({ type }) => type)).not.toContain("retry");
  });

  test("one contact's messages to two numbers at once survive a kill between their saves", async () => {
    const { rig, owner } = wa;
    const shop = wa.phone("Shop");
    await wa.pair(shop, "c2");
    // Baileys looks up a missing LID while it decrypts, so the second number waits for the first.
    const ann = Object.assign(wa.phone(), { lid: undefined });
    const sendBoth = (words: string) =>
      Promise.all([owner, shop].map((to) => ann.send(to, words, { addressing: "pn" })));
    await Promise.all((await sendBoth("hello")).map(wa.event));

    const saves = ["INTO whatsapp_plaintexts", "INTO whatsapp_plaintexts"];
    const ids = await crashAt(rig, saves, () => sendBoth("precious"));
    await rig.startHost();
    expect((await Promise.all(ids.map(wa.event))).map(textOf)).toEqual(["precious", "precious"]);
    await rig.assign(null, { connection: "c2" });
  });

  test("a backlog survives kills partway through, in order", async () => {
    const { rig, owner } = wa;
    const ann = wa.phone();
    const texts = Array.from({ length: 60 }, (_, index) => `backlog ${index}`);
    const partway = Array.from({ length: 17 }, () => "INSERT INTO spool");
    const sendAll = () => Promise.all(texts.map((text) => ann.send(owner, text)));
    const ids = await crashAt(rig, partway, sendAll);
    await rig.startHost();
    await crashAt(rig, partway, () => {});
    await rig.startHost();
    await wa.event(ids.at(-1)!);
    // The Worker drops a repeat of a batch whose answer the host did not live to record.
    expect([...new Set((await wa.forwardedOf(...ids)).map(textOf))]).toEqual(texts);
  });

  test("a kill halfway through saving credentials keeps the pairing", async () => {
    const { rig, owner } = wa;
    const device = await owner.onlineDevice();
    await crashAt(rig, ["INTO whatsapp_keys", "COMMIT"], () => device.disconnect(515));
    await rig.startHost();
    await wa.event(await owner.send(owner, "still linked"));
    expect([...owner.devices.values()]).toEqual([device]);
  });

  test("a kill just after a message has left does not make the next one unreadable", async () => {
    const { rig, owner } = wa;
    const ann = wa.phone();
    await wa.event(await ann.send(owner, "hello"));
    await wa.send(ann.lid, "first");
    await wa.forwardedOf();
    const id = newId();
    // One write ahead for each of two phones, and then Baileys' own commit after sending.
    const statements = ["INTO whatsapp_sent", "COMMIT", "COMMIT", "COMMIT", "COMMIT"];
    await crashAt(rig, statements, () =>
      expect(wa.send(ann.lid, "second", { id })).rejects.toThrow(),
    );
    await waitFor("the message that left", () => ann.inbox.deliveriesOf(id)[0]);
    await rig.startHost();
    await wa.forwardedOf();
    await wa.send(ann.lid, "third");
    expect(await wa.send(ann.lid, "second", { id })).toEqual({ status: "sent" });
    await expect
      .poll(() => ann.inbox.messages.map(({ text }) => text))
      .toEqual(["first", "second", "third"]);
  });

  test("the log holds only its own lines: no key, address or content", async () => {
    const ann = wa.phone();
    await wa.event(await ann.send(wa.owner, "precious"));
    await wa.send(ann.lid, "hello");
    // libsignal would print its failure, and then both sessions as the retry replaces one.
    await ann.send(wa.owner, "precious", { corrupt: true });
    ann.requestRetry(await ann.nextMessage());
    await wa.forwardedOf();
    const lines = wa.rig.output.trim().split("\n");
    expect(lines.filter((line) => !line.startsWith('{"level":'))).toEqual([]);
    expect(wa.rig.output).not.toMatch(/precious|120255501|@lid|"error","event"/);
  });
});
