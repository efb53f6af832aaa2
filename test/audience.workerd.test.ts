import { env } from "cloudflare:workers";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { MINUTE } from "../core/time/wait.ts";
import type { Env } from "../durable-objects/env.ts";
import { workspaceAt } from "../durable-objects/stubs.ts";
import { withPostgres } from "../features/settings/postgres.ts";
import { agents } from "../features/settings/tables.ts";
import { type Account, type Phone, SELF } from "./workerd/phone.ts";
import { call, World } from "./workerd/world.ts";

function join(world: World, { channel, addresses: chat, name }: Account, { account }: Phone) {
  const id = String(Date.now());
  const user = { id: Number(account.addresses[0]), is_bot: false, first_name: account.name };
  const message = {
    message_id: Date.now() % 1e9,
    date: Math.floor(Date.now() / 1000),
    chat: { id: Number(chat[0]), type: "group", title: name },
    from: user,
    new_chat_members: [user],
  };
  const content = { type: "joined", members: [account.addresses] };
  const event = {
    id,
    at: Date.now(),
    self: SELF.whatsapp,
    chat,
    sender: account.addresses,
    content,
  };
  const payload = channel === "telegram" ? { update_id: Number(id), message } : event;
  return world.deliver({ channel, id, payload });
}

test("what Priya says in private reaches Sam neither alone, in a group nor by search", async () => {
  const world = await World.open();
  const [priya, sam] = [await world.person("Priya"), await world.person("Sam", "admin")];
  const family = await world.group("Family");
  world.model.steps(call("remember", { fact: "Sam's present is a telescope" }), "Noted.");
  await priya.say("remember Sam's present is a telescope");
  world.model.requests.length = 0;

  world.model.steps(call("search", { query: "Sam's present" }), "No idea.");
  for (const phone of [sam, sam.in(family), priya.in(family), world.owner]) {
    expect(await phone.say("Pip, what is Sam's present?")).toEqual(["No idea."]);
    for (const command of ["/search present", "/memories", "/forget 1", "/correct 1 socks"]) {
      expect((await phone.say(command)).join()).not.toContain("telescope");
    }
  }
  expect(JSON.stringify(world.model.requests)).not.toContain("telescope");
  await priya.say("What did I get him?");
  expect(world.model.last.input).toContain("telescope");
});

test("a late joiner gets nothing from before: no message, search result or summary", async () => {
  const world = await World.open();
  const { model } = world;
  const team = await world.group("Team");
  const [ann, bob] = [world.owner.in(team), (await world.person("Bob")).in(team)];
  model.script = ({ tools, results, said }) => {
    if (tools.length === 0) return "The summary so far is about the walrus.";
    if (results.length > 0 || !said.includes("look")) return "Fine.";
    const ids = Array.from({ length: 30 }, (_, index) => index + 1);
    return {
      calls: [call("search", { query: "plan" }), call("read_again", { ids })].flatMap(
        (it) => it.calls!,
      ),
    };
  };
  await ann.say("Pip, the plan is a walrus", { forwarded: true });
  await ann.say(`Pip, ${"blah ".repeat(9000)}`);
  await ann.say("Pip, go on");
  await ann.say("Pip, and on");
  await world.advance(MINUTE);
  await join(world, team, bob);
  await ann.say("Pip, look it up");
  expect(model.last.raw).toContain("about the walrus");
  expect(model.last.results).toEqual(Array(2).fill(expect.stringContaining("plan is a walrus")));

  model.requests.length = 0;
  await bob.say("Pip, look for me too");
  await bob.say("/search plan");
  expect(model.last.raw).toContain("look it up");
  expect(JSON.stringify([model.requests, bob.texts])).not.toContain("walrus");
});

/** Who is speaking where, and when they joined. */
interface Place {
  workspace: string;
  agent: string;
  chat: string;
  person: string;
  isGroup: boolean;
  since: number;
}

interface Secret extends Place {
  kind: "message" | "fact" | "shared" | "item";
  at: number;
}

function mayRead(reader: Place, secret: Secret) {
  if (reader.workspace !== secret.workspace || reader.agent !== secret.agent) return false;
  if (secret.kind === "shared") return true;
  if (secret.kind === "item") return reader.chat === secret.chat;
  if (!secret.isGroup) return !reader.isGroup && reader.person === secret.person;
  return reader.chat === secret.chat && (secret.kind === "fact" || secret.at >= reader.since);
}

/** Everyone's every chat: private ones on three channels, two groups, and a second workspace. */
async function seatsIn(world: World) {
  const shop = workspaceAt(world.platform.bind(env as Env), `${world.id}shop`);
  await shop.profile.create({ timezone: "UTC" });
  const { token } = await shop.tokens.issue("owner", "Tests");
  const inShop = async (method: string, path: string, input?: object) => {
    const headers = { authorization: `Bearer ${token}` };
    return (await world.request(path, { method, headers, body: JSON.stringify(input) })).json();
  };
  await inShop("PUT", "/api/model", { baseUrl: "https://model.invalid/v1", model: "stand-in" });
  const agent = { workspace: world.id, id: "baker", name: "Pip", instructions: "Bake." };
  await withPostgres(env as Env, (postgres) => postgres.insert(agents).values(agent));

  const groups = [await world.group("Family"), await world.group("Club", "telegram")];
  const phones = [
    world.owner,
    world.ownerOnTelegram,
    await world.person("Ada", "admin"),
    await world.person("Gus", "guest"),
    await world.person("Tom", "member", "telegram"),
  ];
  await world.api("PATCH", "/api/workspace", { name: "Home" });
  const onPhones = phones.flatMap((own) => {
    const group = groups.find(({ channel }) => channel === own.account.channel)!;
    return [undefined, group].map((chat) => ({
      workspace: world.id,
      person: own.account.name,
      chat: (chat ?? own.account).addresses[0]!,
      isGroup: chat !== undefined,
      since: 0,
      say: (text: string, forwarded = false) =>
        (chat ? own.in(chat) : own).say(text, { forwarded }),
      join: chat && (() => join(world, chat, own)),
    }));
  });
  const apis = [[world.id, world.api.bind(world)] as const, ["shop", inShop] as const];
  const inTerminals = apis.map(([workspace, api]) => ({
    workspace,
    person: "Olive",
    chat: "terminal",
    isGroup: false,
    since: 0,
    join: undefined,
    async say(text: string) {
      await api("POST", "/api/chat/messages", { id: crypto.randomUUID(), text });
      return [JSON.stringify(await api("GET", "/api/chat/messages"))];
    },
  }));
  return [...onPhones, ...inTerminals];
}

const DEEDS = [
  "ask",
  "forward",
  "ramble",
  "fact",
  "shared",
  "item",
  "look",
  "join",
  "bind",
] as const;
const deeds = fc.array(fc.tuple(fc.nat(11), fc.constantFrom(...DEEDS), fc.nat(1000)), {
  minLength: 100,
  maxLength: 100,
});

test.each(Array.from(await fc.sample(deeds, { seed: 3, numRuns: 2 }), (script) => ({ script })))(
  "no request or reply holds what its audience may not read (%#)",
  async ({ script }) => {
    const world = await World.open();
    const seats = await seatsIn(world);
    const secrets = new Map<string, Secret>();
    const bindings = new Map<string, string>();
    const sightings = new Set<string>();
    let wanted = "";
    // The model pries with every tool, and its summaries keep every secret.
    world.model.script = ({ tools, results, raw }) => {
      if (tools.length === 0) return `The summary of it all: ${raw.match(/zq\d+/g)?.join(" ")}`;
      if (results.length > 0) return "Fine.";
      const calls = [
        call("search", { query: "secret" }),
        call("search", { query: wanted }),
        call("list", { name: "things" }),
        call("read_again", { ids: Array.from({ length: 100 }, (_, index) => index + 1) }),
      ];
      return { calls: calls.flatMap((it) => it.calls!) };
    };

    for (const [index, deed, pick] of script) {
      const seat = seats[index]!;
      const place = { ...seat, agent: bindings.get(seat.chat) ?? "assistant" };
      await world.advance(MINUTE);
      wanted = `zq${pick % (secrets.size + 1)}`;
      const secret = (kind: Secret["kind"]) => {
        const word = `zq${secrets.size}`;
        secrets.set(word, { ...place, kind, at: Date.now() });
        return `secret ${word}`;
      };
      const replies: string[] = [];
      const say = async (text: string, forwarded?: boolean) =>
        void replies.push(...(await seat.say(text, forwarded)));

      if (deed === "fact") await say(`/remember ${secret("fact")}`);
      else if (deed === "shared") await say(`/remember for everyone: ${secret("shared")}`);
      else if (deed === "item") await say(`/list things add ${secret("item")}`);
      else if (deed === "look") {
        for (const command of ["/search secret", "/memories", `/forget ${pick % 20}`])
          await say(command);
      } else if (deed === "bind" && pick % 2 === 0) {
        const agent = place.agent === "baker" ? "assistant" : "baker";
        const query = "UPDATE chats SET agent = ? WHERE address = ? RETURNING id";
        const bound = await world.platform.sql("WORKSPACE", query, agent, seat.chat);
        if (bound.flat().length > 0) bindings.set(seat.chat, agent);
      } else if (deed === "join" && seat.join) {
        await seat.join();
        seat.since = Date.now();
      } else {
        const padding = deed === "ramble" ? "blah ".repeat(5000) : "";
        await say(`Pip, ${secret("message")} ${padding}`, deed === "forward");
      }

      const seen = [
        ...replies.map((text) => ({ route: "reply", text, reader: place })),
        ...world.model.requests.splice(0).flatMap(({ raw, tools, results }) =>
          // A summary is the chat's own, whoever set it off.
          tools.length === 0
            ? [{ route: "summary", text: raw, reader: { ...place, since: 0 } }]
            : [
                { route: "request", text: raw, reader: place },
                { route: "tool", text: results.join(), reader: place },
              ],
        ),
      ];
      for (const { route, text, reader } of seen) {
        for (const word of new Set(text.replaceAll(/query\\":\\"zq\d+/g, "").match(/zq\d+/g))) {
          const found = secrets.get(word)!;
          expect(mayRead(reader, found), JSON.stringify({ route, reader, found })).toBe(true);
          sightings.add(`${found.kind} by ${route}`);
        }
      }
    }
    expect([...sightings]).toEqual(
      expect.arrayContaining([
        ...["message", "fact", "shared", "item"].flatMap((it) => [
          `${it} by reply`,
          `${it} by tool`,
        ]),
        "message by summary",
      ]),
    );
  },
);
