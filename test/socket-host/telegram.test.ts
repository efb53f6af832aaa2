import { expect, test } from "vitest";
import { ALLOWED_UPDATES } from "../../channels/telegram/wire.ts";
import { serve } from "../stand-ins/loopback.ts";
import { waitFor } from "../whatsapp-server/src/wait.ts";
import { startProxy } from "./proxy.ts";
import { logged } from "./quiet.ts";
import { pollingRig, telegramRig } from "./telegram-rig.ts";

test("a bot is named, and its updates are forwarded unchanged, waiting ones included", async () => {
  const { rig, worker, telegram, link, ana } = await telegramRig();
  const first = ana.send("before");
  await rig.assign(link);
  const status = await rig.until("connected");
  expect(status.self).toEqual([String(telegram.me.id), `@${telegram.me.username}`]);
  expect(status.relay).toBeUndefined();
  ana.edit(first, "corrected");
  await waitFor("both", () => worker.events.length === 2);
  expect(worker.events).toEqual(telegram.updates.all);
  expect(telegram.updates.allowed).toEqual(ALLOWED_UPDATES);
});

test("a webhook is registered with its secret, keeps waiting updates and goes on removal", async () => {
  const { rig, worker, telegram, link, ana } = await telegramRig();
  const secrets: unknown[] = [];
  const endpoint = await serve(async ({ headers }, _body, response) => {
    secrets.push(headers["x-telegram-bot-api-secret-token"]);
    response.end();
  });
  ana.send("before");
  await rig.assign({ ...link, webhook: { url: endpoint.origin, secret: "s3cret" } });
  await waitFor("the delivery", () => secrets[0]);
  expect(secrets).toEqual(["s3cret"]);
  expect(telegram.updates.allowed).toEqual(ALLOWED_UPDATES);
  await rig.until("connected");

  await rig.stopHost();
  worker.statuses.length = 0;
  await rig.startHost();
  expect((await rig.until("connected")).outages).toEqual([]);
  expect(telegram.calls.map(({ method }) => method)).not.toContain("getUpdates");
  await rig.assign(null);
  expect(telegram.updates.webhook).toBeUndefined();
  await endpoint.close();
});

test("a webhook address that Telegram refuses falls back to polling", async () => {
  const { rig, link, ana, texts, arrival } = await telegramRig();
  await rig.assign({ ...link, webhook: { url: "https://errand.invalid/hook", secret: "s" } });
  ana.send("hello");
  await arrival("hello");
  expect(texts()).toEqual(["hello"]);
});

test("a poll whose answer is lost loses and repeats nothing", async () => {
  const { rig, telegram, link, ana, texts, arrival } = await telegramRig();
  telegram.failNext("getUpdates", "deliver-then-cut", 2);
  ana.send("one");
  await rig.assign(link);
  await arrival("one");
  await rig.until("connected");
  ana.send("two");
  await arrival("two");
  expect(texts()).toEqual(["one", "two"]);
});

test("update ids may restart lower", async () => {
  const { telegram, ana, texts, arrival, spooled } = await pollingRig();
  ana.send("high");
  await spooled();
  telegram.updates.nextId = 1000;
  for (const text of ["low", "next"]) {
    ana.send(text);
    await arrival(text);
    await spooled();
  }
  expect(texts()).toEqual(["high", "low", "next"]);
});

test("a revoked token stops the bot until another is given, and never reaches the log", async () => {
  const { rig, telegram, link, ana, arrival } = await pollingRig();
  telegram.token = link.token.replace("AAH", "NEW");
  ana.send("wakes the poll");
  expect((await rig.until("stopped")).problem?.code).toBe("bad-token");
  await rig.assign({ ...link, token: telegram.token });
  ana.send("hello");
  await arrival("hello");
  expect((await rig.until("connected")).problem).toBeUndefined();
  expect(logged.mock.calls.join()).toContain("host.telegram-failed");
  expect(logged.mock.calls.join()).not.toContain("stand-instand-in");
});

test("a rival poller is reported until a poll succeeds", async () => {
  const { rig, telegram, link, ana } = await telegramRig();
  telegram.failNext("getUpdates", { status: 409 }, 2);
  await rig.assign(link);
  await rig.until(({ problem }) => problem?.code === "replaced");
  ana.send("hello");
  expect((await rig.until("connected")).problem).toBeUndefined();
});

test("a 429 is waited out, however short the host's own wait", async () => {
  const { rig, telegram, link } = await telegramRig({ timings: { unreachableAfter: 300 } });
  telegram.failNext("getMe", { retryAfter: 3600 });
  await rig.assign(link);
  await rig.until(({ problem }) => problem?.code === "unreachable");
  expect(telegram.calls).toHaveLength(1);
});

test.for(["http", "socks5"] as const)(
  "a %s proxy carries polls and relayed calls",
  async (scheme) => {
    const proxy = await startProxy(scheme);
    const { rig, telegram, ana, arrival } = await pollingRig({
      env: { TELEGRAM_PROXY: proxy.url },
    });
    const send = (text: string) =>
      rig.post("/connections/c1/call", {
        method: "sendMessage",
        params: { chat_id: ana.id, text },
      });
    expect(rig.worker.status()?.relay).toBe(true);
    ana.send("hello");
    await arrival("hello");
    expect(await (await send("hi")).json()).toMatchObject({ ok: true, result: { text: "hi" } });
    expect(new Set(proxy.ports)).toEqual(new Set([Number(new URL(telegram.url).port)]));

    expect((await send("")).status).toBe(400);
    telegram.failNext("sendMessage", "deliver-then-cut");
    expect((await send("may have left")).status).toBe(504);
    proxy.isRefusing = true;
    proxy.cutAll();
    await rig.until("reconnecting");
    const refused = await send("never left");
    expect([refused.status, await refused.text()]).toEqual([503, ""]);
  },
);
