import { expect, onTestFinished, test } from "vitest";
import { until } from "../support/until.ts";
import { conversationOf, startWhatsApp } from "../support/whatsapp.ts";

test("The bot talks over the owner", async () => {
  const wa = await startWhatsApp();
  onTestFinished(() => wa.close());
  const cam = await wa.member("Cam");
  await wa.ask(cam, "Hello");
  expect((await wa.ask(cam, "Again")).text, "its own echo is no takeover").toBe("You said Again");

  const finished = Promise.withResolvers<string>();
  wa.when("a cake", () => finished.promise);
  await cam.send(wa.linked, "How much for a cake?");
  const { closed } = await until(() => wa.requests("a cake")[0], "the model to be asked");
  await wa.linked.send(cam, "I'll quote this myself");
  await until(() => closed.aborted, "the model call to be dropped");
  finished.resolve("Ten dollars");
  expect(await wa.verdict(cam, "Thanks")).toBe("taken-over");

  expect((await wa.ask(wa.owner, "/resume Cam")).text).toMatch(/^Resumed: Cam/);
  await cam.send(wa.linked, "And bread?");
  await wa.untilText(cam, "You said And bread?");
  expect(conversationOf(wa.requests("And bread?")[0]!)).toMatch(/cake.*myself.*Thanks.*bread/s);
  expect(wa.texts(cam).join()).not.toMatch(/Ten dollars|said Thanks/);
});
