import { expect, test } from "vitest";
import { DAY, HOUR, MINUTE } from "../../core/time/wait.ts";
import { call, World } from "../../test/workerd/world.ts";

test("consequential actions and changes of settings are logged, without their content", async () => {
  const world = await World.open();
  const { owner } = world;
  world.tool("send_email", { effect: "consequential" });
  for (const [index, answer] of ["yes", "no", "hm"].entries()) {
    world.model.steps(call("send_email", { body: `telescope ${index}` }), "");
    await owner.say("mail Sam");
    world.model.steps("Well?");
    await owner.say(answer);
  }
  await world.advance(DAY);
  for (const command of [
    "/timezone Tokyo",
    "/timezone",
    "/quiet 22-7",
    "/remind in 1h telescope",
  ]) {
    await owner.say(command);
  }
  await owner.say("/allow +1 202 555 0177");
  await world.api("PATCH", "/api/workspace", { instructions: "telescope" });

  const { items } = await world.api("GET", "/api/audit");
  const approval = expect.stringMatching(/^\w{6}$/);
  expect(items.toReversed()).toMatchObject([
    { action: "seeds_apply" },
    { person: "owner", action: "send_email", outcome: "done", approval },
    { action: "send_email", outcome: "denied", approval },
    { action: "send_email", outcome: "expired", approval },
    { action: "timezone_set", outcome: "done", approval: null },
    { action: "quiet_hours", outcome: "done" },
    { action: "people_allow", outcome: "done" },
    { action: "workspace_update", outcome: "done", chat: null },
  ]);
  expect(JSON.stringify(items)).not.toMatch(/telescope|Tokyo|2025550177|555 0177/);
  const page = await world.api("GET", "/api/audit?limit=4");
  const rest = await world.api("GET", `/api/audit?limit=4&cursor=${page.next}`);
  expect([...page.items, ...rest.items]).toEqual(items);
});

test("entries wake Postgres at most hourly, and none is lost to a restart", async () => {
  const world = await World.open();
  const wakings: number[] = [];
  world.platform.crashWhen = ({ label }) => (
    label === "before store" && wakings.push(Date.now()),
    false
  );
  for (let change = 0; change < 8; change++) {
    await world.owner.say("/timezone Tokyo");
    if (change === 2) await world.platform.crash();
    await world.advance(20 * MINUTE);
  }
  await world.advance(DAY);
  expect(wakings).toHaveLength(3);
  expect(wakings.slice(1).every((at, index) => at - wakings[index]! >= HOUR)).toBe(true);
  const { items } = await world.api("GET", "/api/audit");
  expect(items.filter(({ action }: any) => action === "timezone_set")).toHaveLength(8);
});
