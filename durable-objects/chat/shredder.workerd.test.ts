import { runInDurableObject } from "cloudflare:test";
import { env } from "cloudflare:workers";
import { expect, test } from "vitest";
import { DAY } from "../../core/time/wait.ts";
import { addFiller } from "../../test/workerd/filler.ts";
import { World } from "../../test/workerd/world.ts";
import type { Env } from "../env.ts";
import { chatAt } from "../stubs.ts";

/** Every value that the first chat stores, the bytes of its index included. */
async function contentsOf(world: World) {
  const [[{ id }]] = (await world.platform.sql("WORKSPACE", "SELECT id FROM chats")) as any;
  return runInDurableObject(chatAt(env as Env, world.id, id), (_, { storage: { sql, kv } }) => {
    const tables = ["inbox", "transcript", "transcript_terms_data", "outbox", "reports"];
    const values = tables.flatMap((table) =>
      sql.exec(`SELECT * FROM ${table}`).toArray().flatMap(Object.values),
    );
    const show = (it: unknown) => (it instanceof ArrayBuffer ? new TextDecoder().decode(it) : it);
    return JSON.stringify([values.map(show), [...kv.list()]]);
  });
}

test("an idle chat keeps nothing past the limit, and is searchable afterwards", async () => {
  const world = await World.open();
  const { owner, model } = world;
  model.script = ({ tools }) => (tools.length > 0 ? "A yak!" : "They spoke of a quokka at length.");
  await owner.say("I saw a zebra");
  await addFiller(world, 100);
  await owner.say("/search zebra");
  await owner.say("and a xerus");
  for (const word of ["zebra", "yak", "quokka"]) expect(await contentsOf(world)).toContain(word);

  await world.api("PATCH", "/api/workspace", { keepDays: 7 });
  const calls = model.requests.length;
  await world.platform.evict();
  await world.advance(8 * DAY);
  expect(await contentsOf(world)).not.toMatch(/zebra|yak|quokka|xerus|talk/);
  expect(model.requests).toHaveLength(calls);

  await owner.say("now a heron");
  expect(model.last.body.messages).toHaveLength(2);
  expect(await owner.say("/search heron")).toEqual([expect.stringContaining("now a heron")]);
});

test("newer messages and facts stay, and lifting the limit stops the deleting", async () => {
  const world = await World.open();
  const { owner, model } = world;
  await world.api("PATCH", "/api/workspace", { keepDays: 7 });
  await owner.say("/remember I keep bees");
  await owner.say("the old zebra");
  await world.advance(5 * DAY);
  await owner.say("the newer heron");
  await world.advance(3 * DAY);
  await world.api("PATCH", "/api/workspace", { keepDays: null });
  await world.advance(30 * DAY);
  await owner.say("hello");
  expect(model.last.raw).toMatch(/newer heron.*I keep bees/);
  expect(await contentsOf(world)).not.toContain("zebra");
});
