import { expect, test } from "vitest";
import { DAY, MINUTE, sleep } from "../../core/time/wait.ts";
import { call, World } from "./world.ts";

test("people are answered on both channels and in a group, and a stranger is not", async () => {
  const world = await World.open();
  const ann = await world.person("Ann");
  const tom = await world.person("Tom", "guest", "telegram");
  const stranger = await world.person("Sam", "stranger");
  expect(await ann.say("hello")).toEqual(["Re: hello"]);
  expect(await tom.say("/status")).toEqual([expect.stringContaining("guest")]);
  expect(await ann.in(await world.group("Family")).say("Pip, hi")).toEqual(["Re: Pip, hi"]);
  expect(await tom.in(await world.group("Club", "telegram")).say("Pip?")).toEqual(["Re: Pip?"]);
  expect(await world.ownerOnTelegram.say("hi")).toEqual(["Re: hi"]);
  expect(await stranger.say("hello")).toEqual([]);
});

test("a slow tool finishes when the clock is moved", async () => {
  const world = await World.open();
  const runs = world.tool("slow", { run: () => sleep(MINUTE / 2).then(() => "late") });
  world.model.steps(call("slow", { n: 1 }), ({ results }) => `It said ${results}`);
  expect(await world.owner.say("go")).toEqual([]);
  await world.advance(MINUTE);
  expect(world.owner.texts).toEqual(["It said late"]);
  expect(runs).toEqual([{ n: 1 }]);
});

test("a conversation outlasts a crash, an eviction and idle days", async () => {
  const world = await World.open();
  const release = world.model.hold();
  await world.owner.say("my name is Olive");
  await world.platform.crash();
  release();
  await world.advance(3 * DAY);
  await world.tick();
  await world.platform.evict();
  await world.owner.say("who am I?");
  expect(world.owner.texts).toEqual(["Re: my name is Olive", "Re: who am I?"]);
  expect(world.model.last.raw).toContain("Re: my name is Olive");
});
