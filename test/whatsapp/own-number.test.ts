/** One installation on the owner's own number, from its first QR code on. Tests run in order. */
import { afterAll, beforeAll, expect, test } from "vitest";
import { drawQr } from "../../cli/terminal/output.ts";
import { ENTRY } from "../support/installation.ts";
import { until } from "../support/until.ts";
import { conversationOf, startWhatsApp, type WhatsAppInstallation } from "../support/whatsapp.ts";
import type { Phone } from "../whatsapp-server/src/index.ts";
import { replyTo } from "./content.ts";
import { filesHolding, leaked, signsOfLife } from "./traces.ts";

let wa: WhatsAppInstallation;
let owner: Phone;
let rosa: Phone;

beforeAll(async () => {
  const env = { WHATSAPP_ALLOWED_USERS: "07700 900142" };
  wa = await startWhatsApp({
    mode: "self-chat",
    ownerNumber: "447700900101",
    isUnpaired: true,
    env,
  });
  owner = wa.owner;
  rosa = wa.phone("Rosa", "447700900142");
});
afterAll(() => wa.close());

const ask = async (text: string) => (await wa.ask(owner, text)).text;

test("the terminal and the API show one QR code, and scanning it leads to an answer", async () => {
  const { qr, state } = await wa.untilConnection((connection) => connection.qr);
  expect(state).toBe("pairing");
  await wa.errand.run.untilPrinted(drawQr(qr));

  expect(owner.scan(qr)).toBe(true);
  expect(await wa.untilConnected()).not.toHaveProperty("qr");
  await wa.errand.run.untilPrinted("is linked and connected");
  expect(await ask("My locker code is marzipan")).toBe("Pip: You said My locker code is marzipan");
});

test("every part of a long answer, and a command's too, starts with the name", async () => {
  const paragraphs = Array.from({ length: 40 }, (_, index) => `Part ${index} ${"x ".repeat(120)}.`);
  wa.when("an essay", () => paragraphs.join("\n\n"));
  const before = wa.texts(owner).length;
  await ask("Write an essay");
  await wa.untilText(owner, "Part 39");
  const parts = wa.texts(owner).slice(before);

  expect(parts.length).toBeGreaterThan(2);
  expect(parts.filter((part) => !part.startsWith("Pip: ") || part.length > 4096)).toEqual([]);
  expect(parts.map((part) => part.slice("Pip: ".length)).join("\n\n")).toBe(
    paragraphs.join("\n\n"),
  );
  expect(await ask("/status")).toMatch(/^Pip: /);
});

test("The bot answers itself in self-chat", async () => {
  wa.when("Finish up", () => "**Done**");
  const before = wa.model.requests.length;
  // The echo is on its way before the send is acknowledged.
  wa.whatsapp.faults.withholdAck = ({ attrs: { id } }) => {
    wa.whatsapp.faults.withholdAck = undefined;
    void owner.send(owner, "Pip: *Done*", { id });
    return false;
  };
  expect(await ask("Finish up")).toBe("Pip: *Done*");
  expect(await ask("Done")).toBe("Pip: You said Done");
  expect(await ask("Pip: *Done*")).toMatch(/^Pip: You said Pip: .Done.$/);
  expect(wa.model.requests.length - before).toBe(3);
});

test("Questions for Meta AI run as agent commands", async () => {
  const question = "write an email cancelling my gym";
  const botMetadata = { personaId: "1" };
  await owner.send(owner, question, { attributes: { recipient: "867051314767696@bot" } });
  await owner.send(owner, { conversation: question, messageContextInfo: { botMetadata } });
  expect(await ask("still there?")).toBe("Pip: You said still there?");
  expect(wa.model.requests.filter(({ raw }) => raw.includes("gym"))).toEqual([]);
});

test("Friends receive pairing codes from the owner's number", async () => {
  const friends = Array.from({ length: 20 }, (_, index) => wa.phone(`Friend ${index}`));
  const chats = friends.map(({ lid }, index) => {
    const key = { id: `OLD${index}`, remoteJid: lid };
    return { id: lid, messages: [{ message: { key, message: { conversation: "Pip, hello" } } }] };
  });
  const before = wa.model.requests.length;
  await owner.sendHistory(friends, undefined, chats);
  await rosa.send(owner, "❤️");
  await friends[0]!.send(owner, "/help");

  expect(await ask("anything new?")).toBe("Pip: You said anything new?");
  expect([rosa, ...friends].flatMap(signsOfLife)).toEqual([]);
  expect(wa.model.requests.length - before).toBe(1);
});

test("nothing of the owner's other chats reaches the Worker's disk or the log", async () => {
  const doctor = wa.phone("Doctor Quillfeather");
  const family = wa.whatsapp.addGroup("Thistledown family", [owner, doctor]);
  await doctor.send(owner, "Your biopsy is clear");
  await owner.send(doctor, "Thank heavens");
  await doctor.send(family, "Pip, who brings the trifle?");
  await owner.send(family, "Pip, I bring the custard");
  await ask("and now?");

  const { home } = wa.errand;
  const content = ["biopsy", "heavens", "trifle", "custard"];
  const parties = ["Quillfeather", "Thistledown", doctor.number, doctor.lid, family.jid];
  expect(filesHolding(home.path("objects"), ["marzipan"])).not.toEqual([]);
  expect(filesHolding(home.path("objects"), [...content, ...parties])).toEqual([]);
  expect(filesHolding(home.path("host"), content)).toEqual([]);
  expect(leaked(wa, [...content, ...parties, "marzipan"])).toEqual([]);
  expect(signsOfLife(doctor)).toEqual([]);
});

test("a restart needs no new pairing, and the conversation is remembered", async () => {
  const sent = wa.texts(owner).length;
  await wa.errand.restart();
  await wa.untilConnected();
  await ask("What is my locker code?");

  const conversation = conversationOf(wa.requests("What is my locker code?")[0]!);
  expect(conversation).toContain("You said My locker code is marzipan");
  expect(wa.texts(owner)).toHaveLength(sent + 1);
  expect(owner.devices.size).toBe(1);
  expect(wa.errand.output).not.toContain("scan this");
});

test("The phone stops showing notifications", async () => {
  wa.when("Take your time", async () => {
    await until(() => owner.typing.length > typed, "typing");
    return "Here you are";
  });
  const typed = owner.typing.length;
  expect(await ask("Take your time")).toBe("Pip: Here you are");
  expect(new Set(owner.presence)).toEqual(new Set(["unavailable"]));
});

test("bot mode is switched on and off live, and on this number still signs", async () => {
  const visits = wa.whatsapp.visits.length;
  expect(await wa.patch({ mode: "bot" })).toMatchObject({ mode: "bot", state: "connected" });
  // Her number was listed without a country before there was a linked number to take one from.
  expect((await wa.ask(rosa, "hello")).text).toBe("Pip: You said hello");
  expect(await ask("me again")).toBe("Pip: You said me again");

  const group = await wa.group([rosa]);
  const typed = await owner.send(group, "Dinner at eight");
  const toOwner = replyTo({ id: typed, author: owner.lid, text: "Dinner at eight" }, "Lovely");
  expect(await wa.verdict(rosa, toOwner, { chat: group })).toBe("not-addressed");
  const answer = await wa.ask(owner, "Pip, a menu?", { chat: group });
  expect(answer.text).toBe("Pip: You said Pip, a menu?");
  const toPip = replyTo({ ...answer, author: owner.lid }, "No fish");
  expect((await wa.ask(rosa, toPip, { chat: group })).text).toBe("Pip: You said No fish");

  await wa.patch({ mode: "self-chat" });
  await rosa.send(owner, "are you there?");
  await ask("just me");
  expect(wa.requests("are you there?")).toEqual([]);
  expect(wa.texts(rosa)).toHaveLength(1);
  expect(wa.whatsapp.visits).toHaveLength(visits);
});

test("Some accounts cannot be linked", async () => {
  const second = wa.phone("Passkey phone");
  wa.whatsapp.faults.passkeyOnScan = true;
  const pairing = wa.errand.cli(["pair", "--mode", "bot", "--owner", `+${owner.number}`]);
  const findQr = async () =>
    (await wa.api("GET", "/api/connections")).items.find(({ qr }: any) => qr)?.qr;
  second.scan(await until(findQr, "a second QR code"));
  const { status, stderr } = await pairing;
  wa.whatsapp.faults.passkeyOnScan = false;

  expect(status).not.toBe(0);
  expect(stderr).toMatch(/passkey.*Telegram/s);
  expect(await ask("and you?")).toBe("Pip: You said and you?");
});

test("a second number links by a code, and answers without the name", async () => {
  const second = wa.phone("Second phone", "447700900100");
  const command = ["pair", "--mode", "bot", "--code", "+44 7700 900100"];
  const run = wa.errand.spawn([process.execPath, ENTRY, ...command]);
  const printed = /type: (\w{4})-?(\w{4})/;
  await run.untilPrinted(printed);
  expect(await second.enterCode(printed.exec(run.output)!.slice(1).join(""))).toBe(true);
  expect(await run.ended).toBe(0);

  expect((await wa.ask(owner, "hello", { chat: second })).text).toBe("You said hello");
  expect(wa.model.requests.at(-1)!.raw).not.toContain("marzipan");
  // The first number sees that answer arrive, and must not take it for a question.
  expect(await ask("both fine?")).toBe("Pip: You said both fine?");
  expect(wa.texts(owner, second).filter((text) => text.includes("You said"))).toHaveLength(1);
});
