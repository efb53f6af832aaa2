import { env } from "cloudflare:workers";
import { describe, expect, test } from "vitest";
import { MINUTE } from "../../core/time/wait.ts";
import type { Env } from "../../durable-objects/env.ts";
import { timetableAt } from "../../durable-objects/stubs.ts";
import { atEveryPoint } from "../../test/workerd/every-point.ts";
import { call, World } from "../../test/workerd/world.ts";

describe.each(["CHAT", "WORKSPACE"] as const)("wherever the %s object is reset", (kind) => {
  test.each(["only the alarm", "only the cron trigger", "both"])(
    "a reminder arrives once with %s",
    async (drivers) => {
      const world = await World.open();
      // A tick that meets a reset fails, as it would on Cloudflare.
      const timetable = timetableAt(world.platform.bind(env as Env));
      world.platform.runsAlarms = drivers !== "only the cron trigger";
      await atEveryPoint(world, kind, async (ann, arm, point) => {
        await ann.say("/remind in 1 minute tea");
        arm();
        for (let minute = 0; minute < 3; minute++) {
          const ticks = drivers !== "only the alarm";
          // The tick comes in the very moment of the alarm.
          world.platform.clock.moveTo(Date.now() + MINUTE);
          const tick = Promise.allSettled([ticks && timetable.tick(Date.now())]);
          await world.idle();
          await tick;
          if (!ticks) await world.advance(MINUTE / 4);
        }
        expect(ann.texts.slice(1), point()).toEqual([expect.stringMatching(/^⏰ tea/)]);
      });
      const [states] = await world.platform.sql("WORKSPACE", "SELECT DISTINCT state FROM jobs");
      expect(states).toEqual([{ state: "done" }]);
    },
  );

  test("an approved action runs at most once, and the reply says what is known", async () => {
    const world = await World.open();
    const runs = world.tool("send_email", { effect: "consequential" });
    world.model.steps(call("send_email"), "");
    await atEveryPoint(world, kind, async (ann, arm, point) => {
      await ann.say("Mail Bob");
      arm();
      await ann.say("yes");
      await world.advance(MINUTE);
      const { length } = runs.splice(0);
      const outcome = length === 1 ? /^Done|can't tell whether/ : /can't tell whether/;
      expect(ann.texts.slice(1), point()).toEqual([expect.stringMatching(outcome)]);
      expect(length, point()).toBeLessThanOrEqual(1);
    });
  });
});

test("wherever a chat is reset, its turn makes one request for approval", async () => {
  const world = await World.open();
  world.tool("send_email", { effect: "consequential" });
  world.model.steps(call("send_email"), "");
  let turns = 0;
  await atEveryPoint(world, "CHAT", async (ann, arm, point) => {
    arm();
    await ann.say("Mail Bob");
    await world.advance(MINUTE);
    expect(ann.texts, point()).toEqual([expect.stringContaining("/approve")]);
    turns++;
  });
  expect((await world.platform.sql("WORKSPACE", "SELECT 1 FROM approvals"))[0]).toHaveLength(turns);
});

test.each([
  ["/remind at 11pm oven", "/snooze #ID 1h", /is set for Tuesday 8 January at 00:00/, 1],
  ["/remind every day at 11pm oven", "/snooze #ID 5h", /is set for Monday/, 2],
  ["/remind at 11pm oven", "/cancel oven", /^Cancelled/, 0],
])("wherever a chat is reset after %s, %s acts once", async (setting, command, reply, open) => {
  const world = await World.open();
  await atEveryPoint(world, "CHAT", async (ann, arm, point) => {
    const id = /\d+/.exec((await ann.say(setting))[0]!)![0];
    arm();
    await ann.say(command.replace("ID", id));
    await world.advance(MINUTE / 4);
    expect(ann.texts.slice(1), point()).toEqual([expect.stringMatching(reply)]);
    expect((await ann.say("/reminders"))[0]!.split("oven"), point()).toHaveLength(open + 1);
  });
});
