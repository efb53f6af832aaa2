/** What goes wrong between a bot number and WhatsApp, for an owner who has Telegram too. */
import { proto } from "@whiskeysockets/baileys";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import type { WhatsAppEvent } from "../../channels/whatsapp/wire.ts";
import type { LinkStatus } from "../../core/wire/host.ts";
import { startTelegram, type TelegramServer, type TelegramUser } from "../stand-ins/telegram.ts";
import { until } from "../support/until.ts";
import { conversationOf, startWhatsApp, type WhatsAppInstallation } from "../support/whatsapp.ts";
import type { Faults, Phone } from "../whatsapp-server/src/index.ts";
import { acknowledge } from "./nonces.ts";
import { leaked } from "./traces.ts";

let wa: WhatsAppInstallation;
let telegram: TelegramServer;
let ownerOnTelegram: TelegramUser;

beforeAll(async () => {
  telegram = await startTelegram();
  ownerOnTelegram = telegram.user({ name: "Olga" });
  const env = {
    TELEGRAM_API_ROOT: telegram.url,
    TELEGRAM_BOT_TOKEN: telegram.token,
    TELEGRAM_OWNER_ID: String(ownerOnTelegram.id),
  };
  wa = await startWhatsApp({ env });
  // WhatsApp is the owner's first chat, where alerts go as long as it works.
  await wa.ask(wa.owner, "My cat is called Biscuit");
  ownerOnTelegram.send("hello");
  await ownerOnTelegram.nextMessage();
});
afterAll(async () => {
  await wa.close();
  await telegram.close();
});

const onTelegram = (words: string) =>
  ownerOnTelegram.messages.filter(({ text }) => text.includes(words));

const untilOnTelegram = (words: string) =>
  until(
    () => onTelegram(words)[0],
    () => `"${words}" on Telegram. On WhatsApp: ${JSON.stringify(wa.texts(wa.owner).slice(-2))}`,
  );

/** Sets faults until the function that this returns is called, or the test ends. */
function misbehave(faults: Faults) {
  Object.assign(wa.whatsapp.faults, faults);
  const behave = () => {
    for (const name of Object.keys(faults)) delete wa.whatsapp.faults[name as keyof Faults];
  };
  onTestFinished(behave);
  return behave;
}

/** The host says some things only after minutes, so here they are said in its place. */
async function reportAsHost(path: string, content: Partial<LinkStatus> | WhatsAppEvent[]) {
  const { status } = await wa.errand.signed("worker", `/ingress/main/${wa.id}${path}`, content);
  expect(status).toBe(200);
}

/** The linked phone hands over its own copy of a message. */
function supplyFromPhone(from: Phone, id: string, conversation: string) {
  const copy = { key: { id, remoteJid: from.pn }, message: { conversation } };
  const webMessageInfoBytes = proto.WebMessageInfo.encode(copy).finish();
  const protocolMessage = {
    type: proto.Message.ProtocolMessage.Type.PEER_DATA_OPERATION_REQUEST_RESPONSE_MESSAGE,
    peerDataOperationRequestResponseMessage: {
      peerDataOperationResult: [{ placeholderMessageResendResponse: { webMessageInfoBytes } }],
    },
  };
  return wa.linked.send(wa.linked, { protocolMessage }, { attributes: { category: "peer" } });
}

/** All that a person has been sent, once a further message of theirs has had its answer. */
async function allSentTo(person: Phone) {
  await person.send(wa.linked, "That is all");
  await wa.untilText(person, "That is all");
  return wa.texts(person).slice(0, -1);
}

test("Messages sent during an outage are never answered: with everything down", async () => {
  const nadia = await wa.member("Nadia");
  wa.when("cake", acknowledge);
  await wa.errand.stop();
  const stoppedAt = Date.now();
  const attributes = { t: Math.floor(stoppedAt / 1000) - 600 };
  const old = { key: { id: "OLD", remoteJid: nadia.lid }, message: { conversation: "cake n0x" } };
  await wa.linked.sendHistory([nadia], undefined, [
    { id: nadia.lid, messages: [{ message: old }] },
  ]);
  for (const text of ["Is my cake ready? n1x", "The lemon cake n2x", "Hello? My cake? n3x"]) {
    await nadia.send(wa.linked, text, { attributes });
  }
  await wa.errand.start();
  await wa.untilText(nadia, "n3x");

  expect(await allSentTo(nadia)).toEqual(["Got n1x n2x n3x"]);
  expect(wa.requests("cake").map(({ input }) => input)).toEqual([expect.stringContaining("late")]);
  const { outages } = await wa.untilConnection((connection) => connection.outages.length > 0);
  expect(outages).toHaveLength(1);
  expect(outages[0].from).toBeLessThanOrEqual(stoppedAt);
  expect(outages[0].to).toBeGreaterThan(stoppedAt);
  expect((await wa.ask(wa.owner, "/status")).text).toContain("outage");
});

test("Messages sent during an outage are never answered: with only the Worker down", async () => {
  const nadia = await wa.member("Nadia");
  const device = await wa.linked.onlineDevice();
  for (const { pid } of wa.errand.processes("workerd")) process.kill(pid, "SIGSTOP");
  await nadia.send(wa.linked, "Is my pie ready?");
  await until(() => device.queue.length === 0, "WhatsApp to hear that the message arrived");
  await wa.errand.kill("workerd");

  await wa.untilText(nadia, "pie");
  expect(await allSentTo(nadia)).toEqual(["You said Is my pie ready?"]);
});

test("A new customer's first message is missing: it comes later", async () => {
  const ann = await wa.member("Ann");
  const device = await wa.linked.onlineDevice();
  const id = await ann.send(wa.linked, "", { unavailable: {} });
  await until(() => device.queue.length === 0, "the stub to be acknowledged");
  await supplyFromPhone(ann, id, "Price for a fringe trim?");
  await wa.untilText(ann, "fringe");
  await ann.send(wa.linked, "Price for a fringe trim?", { id });

  expect(await allSentTo(ann)).toEqual(["You said Price for a fringe trim?"]);
});

test("A new customer's first message is missing: it is given up on", async () => {
  const bea = await wa.member("Bea");
  const [self, sender] = [wa.linked, bea].map(({ lid, pn }) => [lid, pn]) as [string[], string[]];
  const event = { id: "M1", at: Date.now(), self, chat: sender, sender, name: "Bea" };
  await reportAsHost("", [{ ...event, content: { type: "missing" } }]);

  expect(await wa.untilText(wa.owner, "Bea")).toContain("never reached me");
  expect((await wa.decisions())[0]).toMatchObject({ chat: bea.lid, reason: "missing" });
  await wa.ask(bea, "Price for a perm?", { id: "M1" });
  expect(await allSentTo(bea)).toEqual(["You said Price for a perm?"]);
});

test("One scheduled message arrives up to twelve times", async () => {
  const ann = await wa.member("Ann");
  const behave = misbehave({ withholdAck: () => true, withholdDeliveryReceipts: true });
  wa.when("What is due?", () => "Bins tonight");
  const { id } = await wa.ask(ann, "What is due?");
  const reconnects = [
    async () => (await wa.linked.onlineDevice()).disconnect(515),
    () => wa.errand.kill("host"),
    async () => (await wa.linked.onlineDevice()).disconnect(428),
  ];
  for (const [index, reconnect] of reconnects.entries()) {
    if (index === reconnects.length - 1) {
      await wa.verdict(ann, "/status");
      behave();
    }
    const attempts = ann.inbox.deliveriesOf(id).length;
    await reconnect();
    await until(() => ann.inbox.deliveriesOf(id).length > attempts, "another attempt");
  }

  expect(await allSentTo(ann)).toEqual(["Bins tonight", expect.stringContaining("1 unknown")]);
  expect((await wa.ask(ann, "/status")).text).not.toContain("unknown");
});

test("a group's first reply can be read when its first attempt was lost", async () => {
  const ann = await wa.member("Ann");
  const chat = await wa.group([ann]);
  const errors = [500];
  misbehave({ rejectSend: () => errors.pop() });
  await ann.send(chat, "Pip, hello");
  await until(() => wa.texts(ann, chat)[0] ?? ann.inbox.undecryptable[0], "the second attempt");
  expect(wa.texts(ann, chat)).toEqual(["You said Pip, hello"]);
});

test("Reconnect storms: a conflict stops the number, and the owner hears elsewhere", async () => {
  const ann = await wa.member("Ann");
  const visits = wa.whatsapp.visits.length;
  (await wa.linked.onlineDevice()).disconnect(440);
  await untilOnTelegram("Another program");
  await ann.send(wa.linked, "Anyone in?");
  expect(await wa.connection()).toMatchObject({ state: "stopped", problem: { code: "replaced" } });
  expect(wa.whatsapp.visits).toHaveLength(visits);

  expect(await wa.errand.cli(["pair"])).toMatchObject({ status: 0 });
  await wa.untilText(ann, "Anyone in?");
  expect(onTelegram("Another program")).toHaveLength(1);
  expect([...wa.linked.devices.keys()]).toEqual([1]);
});

test("Reconnect storms: a logout is told elsewhere, and pairing again keeps the conversation", async () => {
  (await wa.linked.onlineDevice()).disconnect(401);
  await untilOnTelegram("unlinked");
  expect(await wa.connection()).toMatchObject({ state: "logged-out" });

  await wa.api("POST", `/api/connections/${wa.id}/pair`, {});
  await wa.pair();
  await wa.ask(wa.owner, "What is my cat called?");
  expect(conversationOf(wa.model.requests.at(-1)!)).toContain("Biscuit");
});

test("Error 463 and account restrictions", async () => {
  const cal = await wa.member("Cal");
  const timeLockEnds = new Date("2099-03-04T05:06:00Z");
  const refused: unknown[] = [];
  const behave = misbehave({
    timeLockEnds,
    rejectSend: ({ attrs }) => (attrs.to === cal.lid ? (refused.push(attrs.id), 463) : undefined),
  });
  await cal.send(wa.linked, "Do you deliver?");

  const { problem } = await wa.untilConnection((it) => it.problem?.message.includes("2099"));
  expect(problem.code).toBe("restricted");
  const told = () => [...wa.texts(wa.owner), ...ownerOnTelegram.messages.map(({ text }) => text)];
  await until(() => told().find((text) => /Cal.*not delivered/.test(text)), "word of the reply");
  const expiries = () => told().filter((text) => /restricted.*until/.test(text));
  await until(() => expiries()[0], "word of the expiry");
  expect(expiries()).toEqual([expect.stringContaining("2099-03-04")]);
  expect(await wa.decisions()).toContainEqual(
    expect.objectContaining({ chat: cal.lid, reason: "undelivered" }),
  );

  behave();
  expect((await wa.ask(cal, "/status")).text).toContain("1 failed");
  expect(refused).toHaveLength(1);
});

// After this, the host's own reports count as older.
test("Connected, but deaf", async () => {
  const { outages } = await wa.connection();
  const order = { seq: Number.MAX_SAFE_INTEGER, version: Date.now() };
  const problem = { code: "deaf", since: Date.now() } as const;
  await reportAsHost("/status", { ...order, state: "connected", problem, outages });

  expect((await wa.connection()).problem.code).toBe("deaf");
  await untilOnTelegram("not coming through");
});

test("the log and the terminal hold no content or secret through all of that", () => {
  const words = ["Biscuit", "cake", "fringe", "Bins", "Nadia", "1303555", telegram.token];
  expect(leaked(wa, words)).toEqual([]);
});
