import { Agent } from "node:http";
import { expect, onTestFinished, test } from "vitest";
import { readConfig } from "../../socket-host/config.ts";
import { Database } from "../../socket-host/database.ts";
import { webVersion } from "../../socket-host/whatsapp/web-version.ts";
import { serve } from "../stand-ins/loopback.ts";
import { waitFor } from "../whatsapp-server/src/index.ts";
import { startProxy } from "./proxy.ts";
import { logged } from "./quiet.ts";
import { Rig, type RigOptions } from "./rig.ts";
import { LINK, textOf, whatsAppRig } from "./whatsapp-rig.ts";

async function unpaired(options?: RigOptions) {
  const wa = await whatsAppRig(options);
  onTestFinished(() => wa.close());
  return { ...wa, faults: wa.whatsapp.faults, visits: wa.whatsapp.visits };
}

async function paired(options?: RigOptions) {
  const wa = await unpaired(options);
  return { ...wa, device: await wa.pair() };
}

const problemIs = (code: string) => (status: any) => status.problem?.code === code;

test("a scan links the number, and neither a restart nor a new attempt pairs again", async () => {
  const { rig, worker, owner, visits, event } = await paired();
  expect(worker.status()).toMatchObject({ self: [owner.pn, owner.lid], outages: [] });
  expect(worker.status()?.qr).toBeUndefined();
  await rig.assign({ ...LINK, pairingNumber: owner.number }, { attempt: 2 });
  await rig.until(({ version }) => version === 2);
  expect(visits).toHaveLength(2);

  await rig.restartHost();
  await event(await owner.send(owner, "still linked"));
  expect([visits.length, owner.devices.size]).toEqual([3, 1]);
});

test("when a scan retires the QR code's secret, the redrawn code links", async () => {
  const { rig, whatsapp, faults, owner } = await unpaired();
  faults.refreshOnScan = true;
  await rig.assign(LINK);
  const first = (await rig.until(({ qr }) => qr)).qr!;
  expect(owner.scan(first)).toBe(false);
  expect(owner.scan((await rig.until(({ qr }) => qr !== first)).qr!)).toBe(true);
  await rig.until("connected");
  expect(whatsapp.stanzas.map(({ attrs }) => attrs.type)).toContain("companion_reg_refresh");
});

test("a code links the number, after an abandoned one", async () => {
  const { rig, owner } = await unpaired();
  await rig.assign({ ...LINK, pairingNumber: owner.number });
  const abandoned = await rig.until(({ code }) => code);
  expect(abandoned.qr).toBeUndefined();
  await rig.restartHost();
  const { code } = await rig.until(({ code }) => code && code !== abandoned.code);
  expect(await owner.enterCode(code!)).toBe(true);
  expect((await rig.until("connected")).self).toEqual([owner.pn, owner.lid]);
});

test("QR codes that nobody confirms stop after three rounds, until a new attempt", async () => {
  const { rig, worker, visits } = await unpaired({ timings: { qrLifetime: 15 } });
  await rig.assign(LINK);
  expect(await rig.until("stopped")).toMatchObject({ problem: { code: "pairing-failed" } });
  await rig.restartHost();
  await rig.assign({ ...LINK, forward: "self" });
  expect(await rig.until(({ version }) => version === 2)).toMatchObject({ state: "stopped" });
  expect(visits).toHaveLength(3);
  await rig.assign(LINK, { attempt: 2 });
  await waitFor("a new code", () => worker.statuses.some(({ version, qr }) => version === 3 && qr));
});

test("a passkey step, or a refused version, ends pairing with its cause", async () => {
  const { rig, faults, owner, send } = await unpaired();
  faults.passkeyOnScan = true;
  await rig.assign(LINK);
  owner.scan((await rig.until(({ qr }) => qr)).qr!);
  expect(await rig.until("stopped")).toMatchObject({ problem: { code: "passkey" } });
  expect(await send(owner.lid, "hello")).toMatchObject({ status: "retry" });
  expect((await rig.post("/connections/c1/lookup", { numbers: ["1"] })).status).toBe(503);

  faults.refusePairingWith = 405;
  await rig.assign(LINK, { attempt: 2 });
  expect((await rig.until(problemIs("outdated"))).state).toBe("stopped");
});

test("passing disconnects reconnect with the same keys, and are listed as outages", async () => {
  const { rig, owner, device, event } = await paired({ timings: { longestReconnect: 20 } });
  const codes = [408, 428, 500, 503, 515];
  for (const [index, code] of codes.entries()) {
    device.disconnect(code);
    await event(await owner.send(owner, `after ${code}`));
    await rig.until(({ state, outages }) => state === "connected" && outages.length === index + 1);
  }
  expect([...owner.devices.values()]).toEqual([device]);
});

test("440 and 403 stop the number, keys kept, until a person asks again", async () => {
  const { rig, faults, device, visits } = await paired();
  device.disconnect(440);
  expect((await rig.until("stopped")).problem?.code).toBe("replaced");
  await rig.restartHost();
  faults.refuseLoginWith = 403;
  await rig.assign(LINK, { attempt: 2 });
  expect((await rig.until(problemIs("forbidden"))).state).toBe("stopped");
  faults.refuseLoginWith = undefined;
  await rig.assign(LINK, { attempt: 3 });
  await rig.until("connected");
  expect(visits).toHaveLength(4);
});

test.for([401, 411])("%i retires the keys, and a new attempt shows a QR code", async (code) => {
  const { rig, device } = await paired();
  device.disconnect(code);
  const status = await rig.until("logged-out");
  expect([status.problem?.code, status.self]).toEqual(["unlinked", undefined]);
  await rig.assign(LINK, { attempt: 2 });
  expect((await rig.until(({ qr }) => qr)).state).toBe("pairing");
});

test("405 keeps the session and says that the version is outdated, which can be set", async () => {
  const env = { WHATSAPP_WEB_VERSION: "2.3000.1234" };
  const { rig, faults, device, visits } = await paired({ env });
  expect(visits[0]?.userAgent?.appVersion).toMatchObject({ secondary: 3000, tertiary: 1234 });
  faults.refuseLoginWith = 405;
  device.disconnect(428);
  expect((await rig.until(problemIs("outdated"))).state).toBe("reconnecting");
  faults.refuseLoginWith = undefined;
  expect((await rig.until("connected")).problem).toBeUndefined();
});

test("sockets that open only to close again are retried ever more slowly", async () => {
  const timings = { reconnect: 2, unreachableAfter: 500 };
  const { rig, worker, device, visits } = await paired({ timings });
  // Without a growing wait no gap would reach half a second, and this would never end.
  await waitFor("a long gap", () => {
    if (device.isOnline && worker.status()?.state === "connected") device.disconnect(515);
    return worker.status()?.problem?.code === "unreachable";
  });
  expect(visits.length).toBeLessThanOrEqual(14);
  expect((await rig.until("connected")).problem).toBeUndefined();
});

test("a login that never finishes is given up and tried again", async () => {
  const { rig, faults, device, visits, owner, event } = await paired();
  rig.options.timings = { login: 1500 };
  faults.mute = true;
  await rig.restartHost();
  await waitFor("a second try", () => visits.length > 3);
  faults.mute = false;
  await event(await owner.send(owner, "back again"));
  expect([...owner.devices.values()]).toEqual([device]);
});

test("silence alone never replaces a socket, and deafness escalates step by step", async () => {
  const timings = { probeInterval: 20, probeTimeout: 2000 };
  const { rig, whatsapp, faults, visits } = await paired({ timings });
  const probes = () => whatsapp.stanzas.filter(({ attrs }) => attrs.xmlns === "encrypt").length;
  await waitFor("many probes of a quiet socket", () => probes() > 15);
  expect(visits).toHaveLength(2);

  faults.deaf = true;
  await waitFor("a new socket", () => visits.length === 3);
  expect(rig.restarts).toBe(0);
  expect((await rig.until(problemIs("deaf"))).state).toBe("connected");
  await waitFor("a further probe", () => logged.mock.calls.join().includes('"failures":4'));
  expect([rig.restarts, visits.length]).toEqual([1, 4]);

  faults.deaf = false;
  await rig.until(({ problem }) => !problem);
});

test("numbers in one process keep apart, and removing one unlinks only that one", async () => {
  const { rig, owner, phone, pair, event, events } = await paired();
  const [shop, ann] = [phone("Shop"), phone()];
  await pair(shop, "c2");
  expect((await event(await ann.send(shop, "to the shop"))).self).toEqual([shop.pn, shop.lid]);
  await rig.assign(null, { connection: "c2" });
  await expect.poll(() => shop.devices.size).toBe(0);
  expect(rig.diskHolds(shop.number)).toBe(false);
  await event(await ann.send(owner, "to the owner"));
  expect(events().map(textOf)).toEqual(["to the shop", "to the owner"]);
});

test.for(["http", "socks5"] as const)(
  "a %s proxy carries the socket and downloads",
  async (scheme) => {
    const proxy = await startProxy(scheme);
    const { rig, whatsapp, owner, event } = await paired({
      env: { WHATSAPP_PROXY_URL: proxy.url },
    });
    expect(proxy.ports).toHaveLength(2);
    const audioMessage = {
      ...(await whatsapp.media.upload(Buffer.from("la"), "audio")),
      ptt: true,
    };
    const { content } = (await event(await owner.send(owner, { audioMessage }))) as any;
    expect(content.isVoiceNote).toBe(true);
    expect(await (await rig.post("/connections/c1/download", content.media)).text()).toBe("la");
    expect(proxy.ports).toHaveLength(3);

    // The proxy's 403 is not WhatsApp's.
    logged.mockClear();
    proxy.isRefusing = true;
    proxy.cutAll();
    await waitFor("refusals", () => logged.mock.calls.join().split("socket-closed").length > 3);
    proxy.isRefusing = false;
    await event(await owner.send(owner, "back again"));
  },
);

test("the web version is looked up once, again after a refusal, and kept if that fails", async () => {
  const rig = await Rig.start();
  await rig.stopHost();
  const database = new Database(rig.folder);
  let page = String.raw`{\"client_revision\":1001}`;
  let lookUps = 0;
  const source = await serve(
    async (_request, _body, response) => void response.end((lookUps++, page)),
  );
  onTestFinished(async () => {
    database.close();
    await Promise.all([rig.close(), source.close()]);
  });
  const revision = async (wasRefused: boolean, env = {}) => {
    const config = readConfig({ ...rig.env, ...env }, () => {});
    const context = { config, database, signal: new AbortController().signal };
    return (await webVersion(context, new Agent(), wasRefused, new URL(source.origin)))[2];
  };

  await revision(true, { WHATSAPP_SOCKET_URL: "wss://127.0.0.1:1" });
  expect(lookUps).toBe(0);
  expect(await revision(false)).toBe(1001);
  page = '{"client_revision": 1002}';
  expect([await revision(false), await revision(true)]).toEqual([1001, 1002]);
  page = "an error page";
  expect([await revision(true), lookUps]).toEqual([1002, 3]);
});
