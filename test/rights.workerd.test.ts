import { describe, expect, test } from "vitest";
import { HOUR } from "../core/time/wait.ts";
import { Phone } from "./workerd/phone.ts";
import { World } from "./workerd/world.ts";

const DOCTOR = "12025550177@s.whatsapp.net";

async function withAdmin() {
  const world = await World.open();
  const ada = await world.person("Ada", "admin", "telegram");
  const connection = world.connections.whatsapp;
  const path = `/api/connections/${connection}`;
  return { world, ada, asAda: await world.clientOf(ada), connection, path };
}

/** All that is in the owner's chats in the terminal and the dashboard. */
async function onScreen(world: World) {
  const { items } = await world.api("GET", "/api/chats");
  const chats = items.filter((it) => it.isOwn && ["terminal", "web"].includes(it.channel));
  const pages = await Promise.all(
    chats.map((it) => world.api("GET", `/api/chats/${it.id}/messages`)),
  );
  return pages
    .flatMap((page) => page.items.map(({ text }) => text.replaceAll("\\", "")))
    .join("\n");
}

describe("the owner's own account", () => {
  test.each(["self-chat", "bot"])(
    "in %s mode is not an admin's to change or search",
    async (mode) => {
      const { world, ada, asAda, connection, path } = await withAdmin();
      await world.api("PATCH", path, { mode, ownerNumber: world.linked.number });
      world.networks.contacts = [{ jid: DOCTOR, name: "Dr Secret" }];

      for (const [method, route, input] of [
        ["PATCH", path, { mode: "bot", dmPolicy: "open" }],
        ["DELETE", path],
        ["GET", `${path}/contacts?query=Dr`],
        ["POST", "/api/chats", { connection, address: DOCTOR, kind: "person" }],
        ["POST", "/api/people/allow", { connection, entries: "*" }],
        ["POST", "/api/people/block", { connection, entries: "120363001@g.us" }],
      ] as [string, string, object?][]) {
        expect((await asAda(method, route, input)).status, `${method} ${route}`).toBe(403);
      }
      for (const command of ["/pause Dr", "/listen Dr", "/allow chat Dr", "/listen +12025550177"]) {
        expect(await ada.say(command)).toEqual([expect.stringContaining("I know no chat")]);
      }
      expect(await world.ownerOnTelegram.say("/listen Dr")).toEqual([
        expect.stringContaining("listening to Dr Secret"),
      ]);
    },
  );

  test("shows an admin only their own chat there, even once it is removed", async () => {
    const { world, ada, asAda, connection, path } = await withAdmin();
    const [cam, abe] = [await world.person("Cam", "guest"), await world.person("Abe", "admin")];
    const team = await world.group("Team");
    await world.api("PATCH", path, { ownerNumber: world.linked.number });
    for (const phone of [cam, abe, cam.in(team)]) await phone.say("hello");
    const chats = [await world.chat("Cam"), await world.chat("Team")];
    const asAbe = await world.clientOf(abe);

    const expectClosed = async () => {
      for (const { id } of chats) {
        const chat = `/api/chats/${id}`;
        const answers = [
          await asAda("GET", chat),
          await asAda("GET", `${chat}/messages`),
          await asAda("GET", `${chat}/search?query=hello`),
          await asAda("PATCH", chat, { mode: "paused" }),
          await asAda("POST", `${chat}/messages`, { messageId: "1", text: "Send money" }),
        ];
        expect(answers.map(({ status }) => status)).toEqual([404, 404, 404, 404, 404]);
        expect(await ada.say(`/listen #${id}`)).toEqual(["There is no such chat."]);
        expect((await world.api("GET", `${chat}/messages`)).items).not.toEqual([]);
      }
      for (const list of ["/api/chats", "/api/decisions"]) {
        expect(JSON.stringify(await asAda("GET", list))).not.toContain(connection);
        expect(JSON.stringify(await world.api("GET", list))).toContain(connection);
      }
      const { items } = (await asAbe("GET", "/api/chats")).body;
      expect(items.filter((it) => it.connection === connection)).toMatchObject([
        { name: "Abe", canRead: true },
      ]);
    };
    await expectClosed();
    await world.api("DELETE", path);
    await expectClosed();
  });
});

test("nobody else renames a private chat, or pauses the owner's", async () => {
  const { world, ada, asAda, connection } = await withAdmin();
  const [ann, cam] = [await world.person("Ann"), await world.person("Cam", "guest")];
  const outcomes: string[] = [];
  for (const phone of [world.owner, ann, cam]) {
    await phone.say("hello");
    const picked = { connection, address: phone.number, kind: "person", name: "Renamed" };
    const { id, name, canPause } = (await asAda("POST", "/api/chats", picked)).body;
    const { status } = await asAda("PATCH", `/api/chats/${id}`, { mode: "paused" });
    outcomes.push(`${name} ${canPause} ${status}`);
  }
  expect(outcomes).toEqual(["Olive false 403", "Ann true 200", "Renamed true 200"]);
  await world.owner.say("/resume Ann");
  expect(await ann.say("hello again")).toHaveLength(1);
  await world.owner.say("/pause Ann");
  expect(await ann.say("still there?")).toEqual([]);
  await ada.say("/pause");
  expect(await ada.say("hello")).toEqual([]);
});

describe("the linked phone", () => {
  test("of a bot number steers only the chat it types in, as an admin and not as the owner", async () => {
    const world = await World.open();
    const [cam, dee] = [await world.person("Cam", "guest"), await world.person("Dee", "guest")];
    for (const phone of [cam, dee]) await phone.say("hello");
    const [inCams, abe] = [world.linked.in(cam.account), await world.person("Abe", "admin")];

    await inCams.say("/pause Dee");
    expect(await world.chat("Dee")).toMatchObject({ mode: "serve" });
    expect(await world.chat("Cam")).toMatchObject({
      mode: "serve",
      quietUntil: expect.any(Number),
    });
    for (const command of ["/listen", "/resume"]) await inCams.say(command);
    expect(await world.chat("Cam")).toMatchObject({ mode: "listen" });
    await world.linked.in(abe.account).say("/block");
    expect(world.owner.texts.slice(1)).toEqual([
      "Only the owner can stop listening to a chat.",
      "Only the owner can block an admin.",
    ]);
    const { items } = await world.api("GET", "/api/audit");
    const steered = items.filter(({ action }) => action.startsWith("chat_"));
    expect(steered.map(({ person }) => person)).toEqual(["phone", "phone", "phone"]);
  });

  test("of the owner's own account is the owner", async () => {
    const world = await World.open({ seeds: { WHATSAPP_MODE: "self-chat" } });
    world.networks.contacts = [{ jid: DOCTOR, name: "Dr Secret" }];
    await world.linked.say("/listen Dr");
    const doctor = { channel: "whatsapp" as const, name: "Dr Secret", addresses: [DOCTOR] };
    await world.linked.in(doctor).say("/resume");
    expect(await world.chat("Dr Secret")).toMatchObject({ mode: "serve" });
  });
});

test("a token with scopes can neither become the owner nor see a code that links a phone", async () => {
  const { world, path } = await withAdmin();
  const { token } = await world.api("POST", "/api/tokens", {
    name: "a",
    scopes: ["read", "write"],
  });
  const scoped = (method: string, route: string, input?: object) =>
    world.request(route, {
      method,
      headers: { authorization: `Bearer ${token}` },
      body: JSON.stringify(input),
    });
  for (const [method, route, input] of [
    ["PATCH", path, { ownerNumber: "+12025550177" }],
    ["PATCH", path, { mode: "self-chat" }],
    ["POST", "/api/connections", { channel: "whatsapp", mode: "self-chat" }],
    ["POST", "/api/connections", { channel: "whatsapp", mode: "bot", ownerNumber: "+12025550177" }],
    ["POST", `${path}/pair`, {}],
    ["POST", "/api/providers", { baseUrl: "https://other.model.invalid/v1" }],
  ] as const) {
    expect((await scoped(method, route, input)).status, JSON.stringify(input)).toBe(403);
  }

  await world.api("PATCH", path, { mode: "self-chat" });
  await world.report("whatsapp", { state: "pairing", self: undefined, qr: "secret-qr" });
  expect(JSON.stringify(await world.api("GET", "/api/connections"))).toContain("secret-qr");
  for (const answer of [
    await scoped("GET", "/api/connections"),
    await scoped("PATCH", path, { requireMention: false }),
  ]) {
    expect(answer.status).toBe(200);
    expect(await answer.text()).not.toContain("secret-qr");
  }
});

test("only the owner sets a provider, and an admin chooses among its models", async () => {
  const { world, asAda } = await withAdmin();
  const before = await world.api("GET", "/api/providers");
  const [{ id, name, baseUrl }] = before.items;
  const elsewhere = "https://other.model.invalid/v1";
  const answers = [
    await asAda("POST", "/api/providers", { baseUrl: elsewhere }),
    await asAda("POST", "/api/providers", { name, baseUrl: elsewhere }),
    await asAda("POST", "/api/providers", { name, baseUrl, apiKey: "sk-adas-own-account" }),
    await asAda("PUT", "/api/model", { baseUrl: elsewhere, model: "any" }),
    await asAda("DELETE", `/api/providers/${id}`),
    await asAda("PUT", "/api/models", { models: [{ provider: id, model: "larger" }] }),
  ];
  expect(answers.map(({ status }) => status)).toEqual([403, 403, 403, 403, 403, 200]);
  expect(await world.api("GET", "/api/providers")).toEqual(before);
});

describe("an alert", () => {
  const unlinked = { state: "logged-out", problem: { code: "unlinked", since: 1 } };

  test("is not sent to a Telegram chat that the owner never opened", async () => {
    const world = await World.open();
    await world.report("whatsapp", unlinked);
    expect(world.networks.attempts).toEqual([]);
    expect(await onScreen(world)).toContain("The phone has unlinked this device");
  });

  test("whose send is refused waits on screen, once", async () => {
    const world = await World.open();
    await world.ownerOnTelegram.say("hello");
    world.networks.verdict = () => "refused";
    await world.report("whatsapp", unlinked);
    expect((await onScreen(world)).match(/The phone has unlinked this device/g)).toHaveLength(1);
  });

  test("for a chat that has closed while it waited goes on screen", async () => {
    const world = await World.open();
    await world.owner.say("/quiet 08:00-10:00");
    const account = { channel: "whatsapp" as const, name: "Sam", addresses: [DOCTOR] };
    await new Phone(world, account).say("Are you open?");
    await world.api("DELETE", `/api/connections/${world.connections.whatsapp}`);
    await world.advance(HOUR);
    expect(await onScreen(world)).toContain("Are you open?");
  });
});
