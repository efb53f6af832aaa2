/** What chats need, and do not need, of Postgres, Redis and the socket host's volume. */
import { renameSync, rmSync, writeFileSync } from "node:fs";
import { beforeAll, expect, onTestFinished, test } from "vitest";
import { lastMarks } from "./support/marks.ts";
import { ask, heldBack, startWithBot, type WithBot } from "./support/with-bot.ts";

let bot: WithBot;
beforeAll(async () => {
  const NODE_OPTIONS = `--import=${new URL("support/manual-cron.mjs", import.meta.url)}`;
  bot = await startWithBot({ ownStores: true, env: { NODE_OPTIONS } });
  return () => bot.close();
});

async function passMinutes(minutes: number) {
  const { errand } = bot;
  for (let minute = 0; minute < minutes; minute++) {
    const number = errand.output.split("Ticked").length;
    process.kill(errand.processes("launcher")[0]!.pid, "SIGUSR2");
    await errand.run.untilPrinted(`Ticked ${number}: ok`);
  }
}

function storeCalls() {
  const { postgres, redis } = bot.errand.stores!;
  return { postgres: postgres.calls, redis: redis.calls };
}

/** Keeps the host from starting, by putting a file where its folder was. */
async function takeHostDown() {
  const volume = bot.errand.home.path("host");
  renameSync(volume, `${volume}.away`);
  writeFileSync(volume, "");
  await bot.errand.kill("host");
  return ({ keepsVolume }: { keepsVolume: boolean }) => {
    rmSync(volume);
    if (keepsVolume) renameSync(`${volume}.away`, volume);
    else rmSync(`${volume}.away`, { recursive: true });
  };
}

test("messages, idle ticks and an unchanged restart call neither store", async () => {
  const { errand, owner, model, main, telegram } = bot;
  const [ana, group] = [await bot.member(), await bot.allow(telegram.group())];
  const before = storeCalls();
  expect(before.postgres).toBeGreaterThan(0);

  await ask(owner, "m1");
  await heldBack(bot, telegram.user({ name: "Eve" }), "hello");
  await ask(ana, "/status");
  group.send(ana, "Pip, m2");
  await group.nextMessage();
  await main.ask("m3");
  expect(storeCalls()).toEqual(before);

  await passMinutes(5);
  expect(storeCalls()).toEqual(before);
  expect(model.requests).toHaveLength(3);

  await errand.restart();
  await ask(owner, "m4");
  expect(lastMarks(model)).toEqual(["m1", "Heard m1", "m4"]);
  expect(storeCalls()).toEqual(before);
});

test("with both stopped, chats and restarts work, and a change fails clearly until they are back", async () => {
  const { errand, owner, main, connection, telegram } = bot;
  const stores = errand.stores!;
  await stores.stop();
  onTestFinished(() => stores.start());
  const open = () => errand.api("PATCH", `/api/connections/${connection}`, { dmPolicy: "open" });
  expect(await open()).toMatchObject({
    status: 503,
    body: { error: { message: expect.stringContaining("Postgres") } },
  });
  expect(await ask(owner, "/allow *")).toContain("Postgres");

  await errand.restart();
  const [ana, eve] = [telegram.user(), telegram.user({ name: "Eve" })];
  await heldBack(bot, eve, "m1");
  expect(await ask(owner, `/allow ${ana.id}`)).toMatch(/^Allowed/);
  expect(await ask(ana, "m2")).toBe("Heard m2");
  expect(await main.ask("m3")).toBe("Heard m3");
  expect(eve.messages).toEqual([]);

  await stores.start();
  expect(await open()).toMatchObject({ status: 200, body: { allowsEveryone: false } });
  expect((await eve.nextMessage()).text).toBe("Heard m1");
  expect(await ask(eve, "m4")).toBe("Heard m4");
  const healed = storeCalls();
  await passMinutes(2);
  await ask(eve, "m5");
  expect(storeCalls()).toEqual(healed);
});

test("a host that lost its volume is given its connections again at the next tick", async () => {
  const { errand, owner } = bot;
  await passMinutes(1);
  const before = storeCalls();
  const starts = () => errand.log().filter(({ event }) => event === "host.listening").length;
  const startsBefore = starts();
  (await takeHostDown())({ keepsVolume: false });
  await expect.poll(starts).toBeGreaterThan(startsBefore);
  owner.send("m1");
  await passMinutes(1);
  expect((await owner.nextMessage()).text).toBe("Heard m1");
  expect(storeCalls()).toEqual(before);
});

test("a silent host is noticed, the owner is told once where they will see it, and nothing is lost", async () => {
  const { owner, main } = bot;
  const bringBack = await takeHostDown();
  owner.send("m1");
  await passMinutes(2);
  expect((await main.list("/api/connections"))[0].state).toBe("connected");
  await passMinutes(4);
  expect((await main.list("/api/connections"))[0].state).toBe("reconnecting");
  // Telegram is sent to without the host, and nobody watches the terminal.
  expect((await owner.nextMessage()).text).toContain("socket host has stopped answering");

  bringBack({ keepsVolume: true });
  expect((await owner.nextMessage()).text).toBe("Heard m1");
  await main.untilConnection("connected");
});
