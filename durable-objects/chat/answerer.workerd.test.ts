import { describe, expect, test } from "vitest";
import * as z from "zod";
import { admins } from "../../core/policy/actor.ts";
import { HOUR, MINUTE, SECOND, sleep } from "../../core/time/wait.ts";
import { MAX_STEPS } from "../../core/turn/run-turn.ts";
import { call, World } from "../../test/workerd/world.ts";

const echoResults = ({ results }) => results.join(" | ");
const forever = () => new Promise<never>(() => {});

describe("tools", () => {
  test("run in order, and only the final answer is sent", async () => {
    const world = await World.open();
    const runs = world.tool("count", { run: ({ n }) => `got ${n}` });
    const calls = [1, 2, 3].map((n) => ({ name: "count", arguments: { n } }));
    world.model.steps({ text: "Let me see.", calls }, echoResults);
    expect(await world.owner.say("count")).toEqual(["got 1 | got 2 | got 3"]);
    expect(runs).toEqual([{ n: 1 }, { n: 2 }, { n: 3 }]);
  });

  test("a model that never stops calling them is stopped, and the chat goes on", async () => {
    const world = await World.open();
    world.tool("look_up", { effect: "read" });
    world.model.steps(call("look_up"));
    await world.owner.say("dig");
    await world.advance(MINUTE);
    expect(world.owner.texts).toEqual([expect.stringContaining(`${MAX_STEPS} steps`)]);
    expect(world.model.requests).toHaveLength(MAX_STEPS);
    world.model.steps("Hello.");
    expect(await world.owner.say("hello")).toEqual(["Hello."]);
  });

  test.each([
    ["broken JSON", call("book", '{"seats": 4'), /JSON/],
    ["a wrong type", call("book", { seats: "many" }), /seats/],
    ["a list for an object", call("book", "[4]"), /object/],
    ["an unknown tool", call("launch"), /no such/i],
  ])("%s comes back as an error that the model can mend", async (_, mistake, error) => {
    const world = await World.open();
    const bookings = world.tool("book", { input: z.strictObject({ seats: z.int() }) });
    world.model.steps(mistake, call("book", { seats: 4 }), "Booked.");
    expect(await world.owner.say("Table for 4")).toEqual(["Booked."]);
    expect(world.model.last.results).toEqual([expect.stringMatching(error), "ok"]);
    expect(bookings).toEqual([{ seats: 4 }]);
  });

  test("one out of the speaker's reach is neither offered nor run", async () => {
    const world = await World.open();
    const deploys = world.tool("deploy", { allowed: admins });
    world.model.steps(call("deploy"), "Tried.");
    await (await world.person("Ann")).say("deploy");
    expect(world.model.last.tools).not.toContain("deploy");
    expect(deploys).toEqual([]);
    await (await world.person("Ada", "admin")).say("deploy");
    expect(deploys).toHaveLength(1);
  });

  test("the model alone cannot run a consequential one", async () => {
    const world = await World.open();
    const payments = world.tool("pay", { effect: "consequential" });
    world.model.steps(call("pay"), "Tried.");
    await world.owner.say("pay him");
    await world.advance(HOUR);
    expect(payments).toEqual([]);
  });

  test.each([
    ["read", /nothing was changed/],
    ["contained", /may or may not/],
  ] as const)("a %s one that hangs times out, and is not repeated", async (effect, result) => {
    const world = await World.open();
    const runs = world.tool("slow", { effect, run: forever });
    world.model.steps(call("slow"), echoResults);
    expect(await world.owner.say("go")).toEqual([]);
    await world.advance(10 * MINUTE);
    expect(world.owner.texts).toEqual([expect.stringMatching(result)]);
    expect(runs).toHaveLength(1);
  });

  test("a huge result is cut short", async () => {
    const world = await World.open();
    world.tool("page", { effect: "read", run: () => `x${"😀".repeat(1_000_000)}` });
    world.model.steps(call("page"), "Read.");
    expect(await world.owner.say("read it")).toEqual(["Read."]);
    const [result] = world.model.last.results;
    expect(result.length).toBeLessThan(100_000);
    expect(result.isWellFormed()).toBe(true);
  });

  test.each([
    ["an action", call("send_email")],
    ["a reply", "The secret is 42."],
  ])("blocking the speaker stops %s in flight", async (_, step) => {
    const world = await World.open();
    const ann = await world.person("Ann");
    const emails = world.tool("send_email");
    world.model.steps(step, "Sent.");
    const release = world.model.hold();
    await ann.say("go");
    await world.owner.say(`/block ${ann.number}`);
    release();
    await world.advance(HOUR);
    expect([ann.texts, emails, world.model.requests.length]).toEqual([[], [], 1]);
    expect(await world.reasons()).toContain("revoked");
  });
});

describe("a provider's failure", () => {
  test.each([{ error: "overloaded" }, { text: "Half an ans", interrupt: "end" }] as const)(
    "is retried, unseen: %j",
    async (failure) => {
      const world = await World.open();
      world.model.script = () => (world.model.requests.length < 3 ? failure : "Here.");
      await world.owner.say("hi");
      await world.advance(MINUTE);
      expect(world.owner.texts).toEqual(["Here."]);
    },
  );

  test.each([
    ["overloaded", /busy/, 3],
    ["key", /API key/, 1],
    ["billing", /billing/, 1],
  ] as const)("%s: the owner in private reads the cause, once", async (error, cause, calls) => {
    const world = await World.open();
    world.model.script = () => ({ error });
    await world.owner.say("hi");
    await world.advance(HOUR);
    expect(world.owner.texts).toEqual([expect.stringMatching(cause)]);
    expect(world.model.requests).toHaveLength(calls);
  });

  test("silence ends in one message too", async () => {
    const world = await World.open();
    world.model.hold();
    await world.ownerOnTelegram.say("hi");
    await world.advance(HOUR);
    expect(world.ownerOnTelegram.texts).toEqual([expect.stringMatching(/too long/)]);
    expect(world.networks.typing.length).toBeGreaterThan(0);
  });

  test("guests and groups get a short apology each, and the owner one alert", async () => {
    const world = await World.open();
    const guest = await world.person("Gus", "guest");
    const spaniard = await world.person("Eva", "guest", "telegram");
    const inGroup = world.owner.in(await world.group("Family"));
    world.model.script = () => ({ error: "billing" });
    expect(await guest.say("Are you open today?")).toEqual([
      expect.stringMatching(/^Sorry.{0,60}$/),
    ]);
    expect(await spaniard.say("Hola, ¿tienen una mesa para cuatro personas esta noche?")).toEqual([
      expect.stringMatching(/^Lo siento/),
    ]);
    expect(await inGroup.say("Pip, what is the time?")).toEqual(guest.texts);
    await world.advance(10 * MINUTE);
    expect(world.owner.texts).toEqual([expect.stringMatching(/Gus.*billing/s)]);
    expect((await world.reasons()).filter((it) => it === "model-failed")).toHaveLength(3);
  });

  test("after an action has run, the apology says what was done", async () => {
    const world = await World.open();
    const guest = await world.person("Gus", "guest");
    world.tool("book", { say: () => "Booked for four." });
    world.model.steps(call("book"), { error: "key" });
    const replies = await guest.say("Please book a table for four");
    expect(replies).toEqual([expect.stringMatching(/^Sorry.*Booked for four/s)]);
  });

  test("an empty answer is a failure, and does not spoil the next request", async () => {
    const world = await World.open();
    world.model.steps("");
    expect(await world.owner.say("hi")).toEqual([expect.stringMatching(/empty/)]);
    world.model.steps("Hello.");
    expect(await world.owner.say("hello?")).toEqual(["Hello."]);
  });

  test("an overflow is answered with less history", async () => {
    const world = await World.open();
    for (const text of ["oldest", "older", "old"]) await world.owner.say(text);
    world.model.script = ({ raw }) => (raw.includes("oldest") ? { error: "overflow" } : "Fits.");
    expect(await world.owner.say("new")).toEqual(["Fits."]);
  });

  test("with no model set, commands work and only the owner learns how to set one", async () => {
    const world = await World.open({ seeds: { ERRAND_MODEL: "" } });
    const ann = await world.person("Ann");
    expect(await world.owner.say("hi")).toEqual([expect.stringContaining("ERRAND_MODEL")]);
    expect(await ann.say("hi")).toEqual([expect.stringMatching(/^Sorry/)]);
    expect(await ann.say("/help")).toEqual([expect.stringContaining("/new")]);
  });
});

describe("a message that arrives during a turn", () => {
  test("restarts it, and both get one answer", async () => {
    const world = await World.open();
    const release = world.model.hold();
    await world.owner.say("Book a table");
    await world.owner.say("for four");
    release();
    await world.advance(MINUTE);
    expect(world.owner.texts).toEqual(["Re: for four"]);
    expect(world.model.last.raw).toContain("Book a table");
  });

  test("does so only a few times, so someone who keeps typing is still answered", async () => {
    const world = await World.open();
    world.model.script = ({ said }) => sleep(5 * SECOND).then(() => `Re: ${said}`);
    for (let n = 1; n <= 20; n++) await world.owner.say(`line ${n}`);
    expect(world.owner.texts.length).toBeGreaterThan(1);
    await world.advance(MINUTE);
    expect(world.owner.texts.at(-1)).toBe("Re: line 20");
    expect(world.model.requests.length).toBeLessThanOrEqual(4 * world.owner.texts.length);
    const lines = world.model.last.raw.match(/(?<!Re: )line \d+/g);
    expect(lines).toEqual(Array.from({ length: 20 }, (_, n) => `line ${n + 1}`));
  });

  test("waits for its own turn once something has been done", async () => {
    const world = await World.open();
    const emails = world.tool("send_email", { run: () => sleep(10 * SECOND).then(() => "ok") });
    world.model.script = ({ said, results }) =>
      said === "Mail Bob" && results.length === 0 ? call("send_email") : `Re: ${said}`;
    await world.owner.say("Mail Bob");
    await world.owner.say("thanks");
    await world.advance(MINUTE);
    expect(world.owner.texts).toEqual(["Re: Mail Bob", "Re: thanks"]);
    expect(emails).toHaveLength(1);
  });

  test("from someone else never joins it, so nobody borrows the speaker's rights", async () => {
    const world = await World.open();
    const group = await world.group("Team");
    const [owner, ann] = [world.owner.in(group), (await world.person("Ann")).in(group)];
    world.tool("deploy", { allowed: admins });
    const release = world.model.hold();
    const questions = [owner.write("Pip, status?"), ann.write("Pip, deploy")];
    for (const question of questions) await world.deliver(question);
    release();
    await world.advance(MINUTE);
    expect(ann.received.map(({ quotes }) => quotes)).toEqual(questions.map(({ id }) => id));
    const [first, second] = world.model.requests;
    expect(first.raw).not.toContain("Pip, deploy");
    expect([first.tools.includes("deploy"), second.tools.includes("deploy")]).toEqual([
      true,
      false,
    ]);
  });
});

test("each request starts with the one before it, so that providers can cache it", async () => {
  const world = await World.open();
  await world.owner.say("one");
  await world.advance(30 * HOUR);
  await world.owner.say("two");
  const [first, second] = world.model.requests.map(({ body }) => body);
  expect(second.messages.slice(0, first.messages.length)).toEqual(first.messages);
  expect(second.tools).toEqual(first.tools);
});
