/** Reminders and approvals on a real installation, with its real alarms and disk. */
import { setTimeout as pause } from "node:timers/promises";
import { beforeAll, expect, test } from "vitest";
import { until } from "./support/until.ts";
import { ask, startWithBot, textsIn, type WithBot } from "./support/with-bot.ts";

let bot: WithBot;
beforeAll(async () => {
  bot = await startWithBot();
  return () => bot.close();
});

/** Telegram cannot deduplicate, so a kill between a send and its record may repeat a message. */
function untilSettled({ main }: WithBot, open: number) {
  return until(
    async () => (await main.call("GET", "/api/jobs")).items.length === open,
    `${open} open jobs`,
  );
}

test("across kill -9, each reminder arrives once and a request can still be approved by its button", async () => {
  const { errand, owner, model, telegram } = bot;
  const remember = { name: "remember", arguments: { fact: "We close at six", everyone: true } };
  model.script = ({ body }) => (body.messages.at(-1)?.role === "tool" ? "" : { calls: [remember] });
  owner.send("Tell everyone that we close at six");
  const request = await owner.nextMessage();
  await ask(owner, "/remind in 1 second before");
  expect((await owner.nextMessage()).text).toBe("⏰ before");
  await untilSettled(bot, 0);
  await ask(owner, "/remind in 3 seconds during");
  await ask(owner, "/remind in 7 seconds after");
  await pause(200);

  await errand.kill("everything");
  await pause(3000);
  await errand.start();
  await until(() => textsIn(owner).includes("⏰ after"), "the last reminder");
  await untilSettled(bot, 0);
  expect(textsIn(owner).filter((text) => text.startsWith("⏰"))).toEqual([
    "⏰ before",
    "⏰ during",
    "⏰ after",
  ]);

  const presses = [owner.press(request, "Approve"), owner.press(request, "Deny")];
  await until(() => textsIn(owner).includes("That request was already approved."), "a refusal");
  await until(() => textsIn(owner).some((text) => text.startsWith("Remembered")), "the outcome");
  await until(
    () => presses.every((id) => telegram.callbackAnswers.has(id)),
    "both presses to be answered",
  );
  expect((await bot.main.call("GET", "/api/memories")).items).toHaveLength(1);
  expect(model.requests).toHaveLength(2);
});
