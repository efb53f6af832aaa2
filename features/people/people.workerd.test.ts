import { env } from "cloudflare:workers";
import { describe, expect, test, vi } from "vitest";
import { MINUTE } from "../../core/time/wait.ts";
import type { Env } from "../../durable-objects/env.ts";
import { workspaceAt } from "../../durable-objects/stubs.ts";
import { World } from "../../test/workerd/world.ts";

const post = (
  world: World,
  verb: string,
  entries: string,
  connection = world.connections.whatsapp,
) => world.api("POST", `/api/people/${verb}`, { entries, connection });

async function names(world: World, search = "") {
  const { items } = await world.api("GET", `/api/people?${search}`);
  return items.map(({ name }: { name: string }) => name);
}

function answerHost(world: World, call: string, answer: (question: any) => unknown) {
  const usual = world.networks.host.bind(world.networks);
  vi.spyOn(world.networks, "host").mockImplementation(async (url, body, headers) =>
    url.pathname.endsWith(call)
      ? Response.json(answer(JSON.parse(body)))
      : usual(url, body, headers),
  );
}

describe("a list of people", () => {
  test("keeps its names, and is searched by name, number and role", async () => {
    const world = await World.open();
    const list = "Name,Phone\nÉmile Zola,202 555 0142\nBob,\nCy,+44 7700 900123";
    expect(await post(world, "allow", list)).toEqual({
      entries: ["Émile Zola (+1 202 555 0142)", "Cy (+44 7700 900123)"],
      skipped: [{ line: 3, name: "Bob" }],
    });
    await post(world, "block", "Eve 2025550166");
    expect(await names(world, "query=émile")).toEqual(["Émile Zola"]);
    expect(await names(world, "query=07700 900123")).toEqual(["Cy"]);
    expect(await names(world, "query=whatsapp")).toEqual([]);
    expect(await names(world, "role=blocked&query=zola")).toEqual([]);
    expect(await names(world, "role=member")).toEqual(["Cy", "Émile Zola"]);
    expect((await world.api("GET", "/api/people?role=blocked")).items[0].addresses).toEqual([
      { channel: "whatsapp", address: "12025550166@s.whatsapp.net", display: "+1 202 555 0166" },
    ]);
  });

  test("with one bad line changes nothing", async () => {
    const world = await World.open();
    await expect(post(world, "allow", "Ann,2025550142\nBob,555")).rejects.toThrow(/Line 2/);
    await expect(post(world, "block", "2025550142\n2025550101")).rejects.toThrow(/owner.*line 2/);
    expect(await names(world)).toHaveLength(1);
  });

  test("from an admin cannot block another admin", async () => {
    const world = await World.open();
    const [adam, ada] = [await world.person("Adam", "admin"), await world.person("Ada", "admin")];
    expect(await adam.say(`/block ${ada.number}`)).toEqual(["Only the owner can block an admin."]);
    answerHost(world, "/lookup", () => ({ 12025550177: ada.account.addresses }));
    await adam.say("/block +12025550177");
    expect(await ada.say("hi")).toEqual(["Re: hi"]);
    expect(world.owner.texts.at(-1)).toContain("I did not block +1 202 555 0177");
    expect(await world.owner.say(`/block ${ada.number}`)).toEqual(["Blocked +1 202 555 0103."]);
  });

  test("that was exported gives the same people again, and lets no blocked one in", async () => {
    const world = await World.open();
    await post(world, "allow", "Name,Phone\n=1+1,2025550142\nHidden,98765432101@lid");
    await post(world, "allow", "Name,Errand role,Phone\nGus,guest,2025550143");
    await post(world, "allow", "Tom 555001", world.connections.telegram);
    await post(world, "block", "Eve 2025550166");
    const { csv } = await world.api("GET", "/api/people/export");
    expect(csv).toContain(`"'=1+1","member","","'+1 202 555 0142"`);

    await world.platform.sql("WORKSPACE", "DELETE FROM addresses WHERE person <> 'owner'");
    await world.platform.sql("WORKSPACE", "DELETE FROM people WHERE id <> 'owner'");
    const { skipped } = await post(world, "allow", csv);
    expect(skipped.map(({ name }: { name: string }) => name)).toEqual(["Tom", "Eve"]);
    await post(world, "allow", csv, world.connections.telegram);
    await post(world, "block", csv);
    expect((await world.api("GET", "/api/people/export")).csv).toBe(csv);
  });

  test("that is long is looked up slowly, once, while everyone is answered", async () => {
    const world = await World.open();
    const stranger = await world.person("Sam", "stranger");
    const ann = await world.person("Ann", "stranger");
    const others = Array.from({ length: 199 }, (_, index) => `+447700900${100 + index}`);
    const lookedUp: string[] = [];
    answerHost(world, "/lookup", ({ numbers }: { numbers: string[] }) => {
      lookedUp.push(...numbers);
      return Object.fromEntries(numbers.map((it) => [it, [`${it}@s.whatsapp.net`, `9${it}@lid`]]));
    });
    for (let times = 0; times < 2; times++) {
      await post(world, "allow", [...others, ann.number].join("\n"));
    }
    expect(await ann.say("hi")).toEqual(["Re: hi"]);
    expect(await stranger.say("hi")).toEqual([]);
    expect(lookedUp).toHaveLength(20);
    await world.advance(3 * MINUTE);
    expect(lookedUp).toHaveLength(80);
    await world.advance(20 * MINUTE);
    expect([lookedUp.length, new Set(lookedUp).size]).toEqual([200, 200]);
    const { items } = await world.api("GET", "/api/people?query=Ann");
    expect(items[0].addresses).toHaveLength(2);
  });
});

test("contacts are searched on a bot number by admins, and on the owner's own by the owner", async () => {
  const world = await World.open();
  const path = `/api/connections/${world.connections.whatsapp}`;
  answerHost(world, "/contacts", () => [
    { jid: "12025550142@s.whatsapp.net", name: "Ann" },
    { jid: "120363001@g.us", name: "Annual trip" },
  ]);
  expect((await world.api("GET", `${path}/contacts?query=Ann`)).items).toEqual([
    {
      address: "12025550142@s.whatsapp.net",
      name: "Ann",
      kind: "person",
      number: "+1 202 555 0142",
    },
    { address: "120363001@g.us", name: "Annual trip", kind: "group" },
  ]);
  const onTelegram = `/api/connections/${world.connections.telegram}/contacts?query=Ann`;
  expect((await world.api("GET", onTelegram)).items).toEqual([]);

  await world.person("Adam", "admin");
  const [adam] = (await world.api("GET", "/api/people?role=admin")).items;
  const { token } = await workspaceAt(world.platform.bind(env as Env), world.id).tokens.issue(
    adam.id,
    "Adam's",
  );
  const headers = { authorization: `Bearer ${token}` };
  const status = async () =>
    (await world.request(`${path}/contacts?query=Ann`, { headers })).status;
  expect(await status()).toBe(200);
  await world.api("PATCH", path, { mode: "self-chat" });
  expect(await status()).toBe(403);
  expect((await world.api("GET", `${path}/contacts?query=Ann`)).items).toHaveLength(2);
});

test("a name from a list outlasts what its bearer calls themselves", async () => {
  const world = await World.open();
  const sam = await world.person("xX_sam_Xx", "stranger");
  await world.api("POST", "/api/people/allow", {
    connection: world.connections.whatsapp,
    entries: `Name,Phone\nSam Okafor,${sam.number}`,
  });
  await sam.say("hello");
  expect((await world.api("GET", "/api/people?role=member")).items).toMatchObject([
    { name: "Sam Okafor" },
  ]);
});

test("the owner cannot take a member's private chat by claiming their number", async () => {
  const world = await World.open();
  const ann = await world.person("Ann");
  await ann.say("Between us: I am moving out");
  const claim = world.api("PATCH", `/api/connections/${world.connections.whatsapp}`, {
    ownerNumber: ann.number,
  });
  await expect(claim).rejects.toThrow("a member who has a private chat");
});
