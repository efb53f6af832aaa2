import { expect, test } from "vitest";
import { DAY } from "../../core/time/wait.ts";
import { addFiller } from "../../test/workerd/filler.ts";
import type { Reply, Script } from "../../test/workerd/model.ts";
import { call, World } from "../../test/workerd/world.ts";

const SUMMARY = "They chatted at length, and Leo cannot have tahini.";

/** A chat that opens with an allergy, and whose summaries `cheap` writes. */
async function longChat(exchanges: number, cheap: Script) {
  const world = await World.open();
  const { items } = await world.api("GET", "/api/providers");
  await world.api("PUT", "/api/models", {
    summaryModel: { provider: items[0].id, model: "cheap" },
  });
  world.model.script = (request) => (request.tools.length > 0 ? "Fine." : cheap(request));
  const first = world.owner.write("Leo is allergic to sesame");
  await world.owner.send(first);
  await addFiller(world, exchanges);
  const requests = (isSummary: boolean) =>
    world.model.requests.filter(({ tools }) => isSummary === (tools.length === 0));
  const [summaries, turns] = [() => requests(true), () => requests(false)];
  return { world, owner: world.owner, first, summaries, lastTurn: () => turns().at(-1)! };
}

test("the cheap model summarises in the background, and the original stays", async () => {
  const written = Promise.withResolvers<string>();
  const { world, owner, summaries, lastTurn } = await longChat(100, () => written.promise);
  expect(await owner.say("one")).toEqual(["Fine."]);
  expect(await owner.say("two")).toEqual(["Fine."]);
  written.resolve(SUMMARY);
  await world.idle();
  await owner.say("three");
  expect(summaries().map(({ body }) => body.model)).toEqual(["cheap"]);
  expect(summaries()[0]!.input).toContain("Leo is allergic to sesame");
  expect(lastTurn().raw).toMatch(/tahini.*number 100.*one.*two.*three/);
  expect(lastTurn().body.messages.length).toBeLessThan(40);
  expect(await owner.say("/search sesame")).toEqual([expect.stringContaining("Leo is allergic")]);
  const { items } = await world.api("GET", "/api/usage");
  expect(items[0].calls).toBe(world.model.requests.length);
  await owner.say("/new");
  await owner.say("four");
  expect(lastTurn().raw).not.toContain("tahini");
});

test.each<[string, Reply]>([
  ["empty", ""],
  ["a shrug", "N/A"],
  ["cut short", { text: SUMMARY, finishReason: "length" }],
  ["refused", { error: "billing" }],
])("a summary that is %s deletes nothing of the conversation", async (_, reply) => {
  const { owner, summaries, lastTurn } = await longChat(200, () => reply);
  await owner.say("hello");
  expect(summaries()).not.toEqual([]);
  await owner.say("Can Leo eat hummus?");
  expect(lastTurn().raw).toMatch(/Leo is allergic to sesame.*number 1".*number 200"/);
});

test("failing summaries are tried ever more rarely, never while idle, and then catch up", async () => {
  let reply = "";
  const { world, owner, summaries, lastTurn } = await longChat(400, () => reply);
  const starts = new Set<string>();
  for (let turn = 0; turn < 10; turn++) {
    await owner.say(`turn ${turn}`);
    starts.add(JSON.stringify(lastTurn().body.messages[1]));
  }
  await world.advance(30 * DAY);
  expect(summaries()).toHaveLength(3);
  expect(starts.size, "places at which the request started").toBeLessThanOrEqual(2);

  reply = SUMMARY;
  await owner.say("back again");
  expect(summaries()[3]!.input).toContain("Leo is allergic to sesame");
  expect(summaries().at(-1)!.input).toContain("tahini");
  await owner.say("and again");
  expect(lastTurn().body.messages.length).toBeLessThan(120);
});

test("what its sender deletes does not live on in a summary", async () => {
  const echo: Script = ({ input }) =>
    `The summary is that ${input.includes("sesame") && "tahini"}.`;
  const { owner, first, lastTurn } = await longChat(100, echo);
  await owner.say("one");
  await owner.say("two");
  expect(lastTurn().raw).toContain("tahini");
  await owner.send(owner.delete(first));
  for (const text of ["three", "four"]) {
    await owner.say(text);
    expect(lastTurn().raw).not.toMatch(/tahini|sesame/);
  }
});

test("a turn too long to carry does not push what came before it out of the summary", async () => {
  const { world, owner, summaries } = await longChat(1, () => SUMMARY);
  const { script } = world.model;
  world.tool("read", { effect: "read", run: () => "word ".repeat(3000) });
  world.model.steps({ calls: Array(9).fill(call("read").calls![0]) }, "Read.");
  await owner.say("Read them all");
  world.model.script = script;
  await owner.say("thanks");
  expect(summaries()[0]!.input).toContain("Leo is allergic to sesame");
});

test("in a busy group, earlier exchanges stay in the request and older chatter does not", async () => {
  const world = await World.open();
  const owner = world.owner.in(await world.group("Family"));
  await owner.say("Pip, Leo is allergic to sesame");
  await owner.send(...Array.from({ length: 80 }, (_, n) => owner.write(`chatter ${n}.`)));
  await owner.say("Pip, can Leo eat hummus?");
  expect(world.model.last.raw).toMatch(/Re: Pip, Leo is allergic.*chatter 31\..*chatter 79\./);
  expect(world.model.last.raw).not.toContain("chatter 29.");
});
