import { beforeAll, describe, expect, test } from "vitest";
import { MAX_BODY_BYTES } from "../core/wire/limits.ts";
import { fill, type Route, routesOf } from "./support/routes.ts";
import { Tenant } from "./support/tenant.ts";
import { ask, startWithBot, type WithBot } from "./support/with-bot.ts";
import { WhatsAppServer } from "./whatsapp-server/src/index.ts";

let bot: WithBot;
let guarded: Route[];
beforeAll(async () => {
  const whatsapp = await WhatsAppServer.start();
  const env = { WHATSAPP_SOCKET_URL: whatsapp.url, NODE_EXTRA_CA_CERTS: whatsapp.certificatePath };
  bot = await startWithBot({ env });
  guarded = (await routesOf(bot.errand)).filter(({ isPublic }) => !isPublic);
  return async () => {
    await bot.close();
    await whatsapp.stop();
  };
});

function refusal(status: number, cause: string | RegExp) {
  const error = { code: expect.any(String), message: expect.stringMatching(cause) };
  return { status, body: { error } };
}

async function sendText(method: string, path: string, body: string) {
  const headers = { authorization: `Bearer ${bot.main.token}`, "content-type": "application/json" };
  const response = await fetch(bot.errand.url + path, { method, headers, body });
  return { status: response.status, body: await response.json() };
}

describe("credentials", () => {
  test("every route that says it needs them refuses a call without", async () => {
    expect(guarded.length).toBeGreaterThan(15);
    const madeUp = ["main", "nosuch"].map((workspace) => `erd_${workspace}_${"0".repeat(48)}`);
    const wrong = [null, "", `${bot.main.token}x`, bot.errand.secrets.hostSecret, ...madeUp];
    for (const { method, path, body } of guarded) {
      for (const token of wrong) {
        const answer = await bot.errand.api(method, fill(path, bot.connection), body && {}, token);
        expect(answer, `${method} ${path}`).toMatchObject(refusal(401, /token|sign/i));
      }
    }
  });

  test("a token works once it is made, and fails once it is revoked", async () => {
    const { errand, main } = bot;
    const { id, token } = await main.call("POST", "/api/tokens", { name: "Script" });
    expect((await errand.api("GET", "/api/status", undefined, token)).status).toBe(200);
    expect(await main.list("/api/tokens")).toContainEqual(
      expect.objectContaining({ id, name: "Script" }),
    );
    await main.call("DELETE", `/api/tokens/${id}`);
    expect((await errand.api("GET", "/api/status", undefined, token)).status).toBe(401);
  });

  test("a revoked token reads nothing through a call that was already waiting", async () => {
    const { errand, model } = bot;
    const tenant = await Tenant.create(errand, model);
    const { id, token } = await tenant.call("POST", "/api/tokens", { name: "Lost laptop" });
    const waiting = errand.api("GET", "/api/chat/messages?wait=10", undefined, token);
    await tenant.list("/api/tokens");
    await tenant.call("DELETE", `/api/tokens/${id}`);
    await tenant.say("m1");
    expect(JSON.stringify((await waiting).body)).not.toContain("Heard m1");
  });
});

describe("bad input", () => {
  test("an unknown route or id is a 404", async () => {
    expect(await bot.errand.api("GET", "/api/nothing")).toMatchObject(refusal(404, /route/));
    for (const { method, path, body } of guarded.filter((it) => it.path.includes("{"))) {
      for (const id of [
        "nosuch",
        "telegram0",
        "terminal",
        "__proto__",
        "%00",
        "%E0%A4%A",
        "x".repeat(4000),
      ]) {
        const answer = await bot.errand.api(method, fill(path, id), body && {});
        expect.soft(answer, `${method} ${path} ${id.slice(0, 20)}`).toMatchObject({
          status: expect.toBeOneOf([400, 404]),
          body: { error: { message: expect.stringMatching(/\w/) } },
        });
      }
    }
  });

  test("a body that is not a JSON object, or too large, is refused on every route", async () => {
    const cases: [string, number, RegExp][] = [
      ['{"name": ', 400, /JSON/],
      ["null", 400, /object/],
      ['"text"', 400, /object/],
      ["[".repeat(100_000) + "]".repeat(100_000), 400, /object|JSON/],
      ["x".repeat(MAX_BODY_BYTES + 1), 413, /MiB/],
    ];
    for (const { method, path } of guarded.filter(({ body }) => body)) {
      for (const [text, status, cause] of cases) {
        const answer = await sendText(method, fill(path, bot.connection), text);
        expect.soft(answer, `${method} ${path}`).toMatchObject(refusal(status, cause));
      }
    }
  });

  test("a value of the wrong kind, in any field of any route, is refused by name", async () => {
    for (const { method, path, query, body = [] } of guarded) {
      const url = fill(path, bot.connection);
      for (const field of body) {
        const { status, body: answer } = await bot.errand.api(method, url, { [field]: [[null]] });
        expect.soft(status, `${method} ${path} ${field}`).toBeOneOf([400, 404]);
        expect.soft(answer.error?.message, `${method} ${path} ${field}`).toMatch(/^[\w.]+: |such/);
      }
      for (const field of query) {
        for (const value of ["-1", "1e999", "9".repeat(30), "%00", "NaN"]) {
          const { status } = await bot.errand.api(method, `${url}?${field}=${value}`);
          expect.soft(status, `${method} ${path} ${field}=${value}`).toBeLessThan(500);
        }
      }
    }
  });

  test("awkward text and numbers are stored or refused by name, and never blamed on Postgres", async () => {
    const { errand, model, telegram } = bot;
    const tenant = await Tenant.create(errand, model);
    const created = { channel: "telegram", token: telegram.addBot().token };
    const { id: connection } = await tenant.call("POST", "/api/connections", created);
    const calls: [string, string, object, string[]][] = [
      [
        "PATCH",
        "/api/workspace",
        {},
        ["name", "timezone", "assistantName", "instructions", "dailyTokens"],
      ],
      ["POST", "/api/tokens", {}, ["name"]],
      ["PUT", "/api/model", { baseUrl: model.url, model: model.model }, ["model", "apiKey"]],
      ["PATCH", `/api/connections/${connection}`, {}, ["ownerNumber", "token"]],
      ["POST", `/api/connections/${connection}/pair`, {}, ["number"]],
      ["POST", "/api/people/allow", { connection, entries: "1" }, ["entries", "connection"]],
      ["POST", "/api/chat/messages", { id: "1", text: "/status" }, ["id", "text"]],
    ];
    const values = [
      "",
      "a\0b",
      "a\ud800",
      "'); DROP TABLE tokens; --",
      "x".repeat(600_000),
      Number.MAX_SAFE_INTEGER,
      -1,
      0.5,
    ];
    for (const [method, path, valid, fields] of calls) {
      for (const field of fields) {
        for (const value of values) {
          const answer = await errand.api(method, path, { ...valid, [field]: value }, tenant.token);
          const what = `${method} ${path} ${field}=${JSON.stringify(value).slice(0, 20)}`;
          expect.soft(answer.status, what).toBeOneOf([200, 400, 404]);
        }
      }
    }
    const nul = await errand.api("POST", "/api/workspaces", { name: "a\0b" });
    expect.soft(nul.status, "POST /api/workspaces").toBeOneOf([200, 400]);
    await tenant.call("PATCH", "/api/workspace", { name: "Still works" });
  });

  test("a mistake is explained, and changes nothing", async () => {
    const { errand, main, connection, telegram, owner } = bot;
    const own = `/api/connections/${connection}`;
    const state = async () => [
      await main.list("/api/connections"),
      await main.list("/api/people"),
      await main.call("GET", "/api/status"),
    ];
    const before = await state();
    const mistakes: [string, string, object, number, RegExp][] = [
      ["PATCH", own, { dmPolicy: "friends" }, 400, /dmPolicy.*allowlist/],
      ["PATCH", own, { dmpolicy: "open" }, 400, /dmpolicy/],
      ["PATCH", own, { dmPolicy: "open", mode: "self-chat" }, 400, /self-chat/],
      ["PATCH", own, { dmPolicy: "open", ownerNumber: "@olga" }, 400, /@olga/],
      ["PATCH", "/api/workspace", { name: "New", timezone: "Mars/Olympus" }, 400, /Mars/],
      ["POST", "/api/connections", { channel: "fax" }, 400, /channel/],
      ["POST", "/api/connections", { channel: "telegram", token: "pip" }, 400, /BotFather/],
      ["POST", "/api/connections", { channel: "telegram", token: telegram.token }, 409, /already/],
      [
        "POST",
        "/api/connections",
        { channel: "whatsapp", mode: "bot", ownerNumber: "mine" },
        400,
        /mine/,
      ],
      ["POST", "/api/people/allow", { entries: "1234, @ana" }, 400, /@ana/],
      ["POST", "/api/people/block", { entries: `1234 ${owner.id}` }, 400, /owner/],
      ["PUT", "/api/model", { model: "m", baseUrl: "localhost:11434" }, 400, /baseUrl.*http/],
    ];
    for (const [method, path, body, status, cause] of mistakes) {
      expect
        .soft(await errand.api(method, path, body), JSON.stringify(body))
        .toMatchObject(refusal(status, cause));
    }
    expect(await state()).toEqual(before);
  });

  test("one bot cannot become two connections, which would fight over its messages", async () => {
    const { errand, model, telegram } = bot;
    const tenant = await Tenant.create(errand, model);
    const [one, other] = [telegram.addBot(), telegram.addBot()];
    await tenant.call("POST", "/api/connections", { channel: "telegram", token: one.token });
    const { id } = await tenant.call("POST", "/api/connections", {
      channel: "telegram",
      token: other.token,
    });
    const answer = await errand.api(
      "PATCH",
      `/api/connections/${id}`,
      { token: one.token },
      tenant.token,
    );
    expect(answer).toMatchObject(refusal(409, /already/));
  });
});

test("a list is read page by page, with nothing missed or repeated", async () => {
  const { main } = bot;
  const ids = Array.from({ length: 25 }, (_, index) => String(9000 + index));
  await main.call("POST", "/api/people/allow", { entries: ids.join(", ") });
  const seen: string[] = [];
  for (let query: string | null = ""; query !== null;) {
    const { items, next } = await main.call("GET", `/api/people?limit=7${query}`);
    expect(items.length).toBeLessThanOrEqual(7);
    seen.push(...items.flatMap(({ addresses }) => addresses.map(({ address }) => address)));
    query = next && `&cursor=${next}`;
  }
  expect(seen.filter((address) => ids.includes(address))).toEqual(ids.toReversed());
});

test("changes made at once all hold, and are in force when they return", async () => {
  const { main, connection, telegram, model } = bot;
  await Promise.all([
    main.call("PATCH", "/api/workspace", { assistantName: "Momo" }),
    main.call("PATCH", "/api/workspace", { instructions: "Rhyme with orange." }),
    main.call("PATCH", `/api/connections/${connection}`, { dmPolicy: "open" }),
    main.call("PATCH", `/api/connections/${connection}`, {
      requireMention: false,
      groupPolicy: "open",
    }),
  ]);
  const guest = telegram.user();
  expect(await ask(guest, "m1")).toBe("Heard m1");
  expect(model.requests.at(-1)!.system).toMatch(/Momo.*Rhyme with orange/s);
  const group = telegram.group();
  group.send(guest, "m2");
  expect((await group.nextMessage()).text).toBe("Heard m2");
});
