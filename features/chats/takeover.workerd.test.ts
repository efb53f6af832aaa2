import { expect, test } from "vitest";
import { HOUR, MINUTE, SECOND } from "../../core/time/wait.ts";
import { call, World } from "../../test/workerd/world.ts";

const GREETING = "Thank you for contacting Olive's Bakery! How can we help you today?";

async function withCustomer() {
  const world = await World.open();
  const cam = await world.person("Cam", "guest");
  return { world, cam, phone: world.linked.in(cam.account) };
}

test("The bot talks over the owner", async () => {
  const { world, cam, phone } = await withCustomer();
  const release = world.model.hold();
  await cam.say("How much for a cake?");
  await phone.say("I'll quote this myself");
  release();
  await cam.say("Thanks");
  await world.advance(59 * MINUTE);
  await cam.say("Still there?");
  await world.advance(10 * MINUTE);
  expect([cam.texts, world.model.requests.length]).toEqual([[], 1]);

  expect(await cam.say("And cupcakes?")).toEqual(["Re: And cupcakes?"]);
  expect(world.model.last.raw).toMatch(
    /do not act on it.*a cake\?.*in your place.*quote this myself.*Thanks.*cupcakes/,
  );
  expect((await world.reasons()).join()).toBe("admitted,took-over,taken-over,taken-over,admitted");
});

test("from the dashboard, the words go once and as written, and a queued reply does not", async () => {
  const { world, cam } = await withCustomer();
  world.networks.verdict = ({ text }) => (text.startsWith("Re:") ? "retry" : "sent");
  await cam.say("How much?");
  const { id, canWrite } = await world.chat("Cam");
  const message = { messageId: "1", text: "It is 2*3 dollars, call +1 202 555 0199" };
  await world.api("POST", `/api/chats/${id}/messages`, message);
  await world.api("POST", `/api/chats/${id}/messages`, message);
  world.networks.verdict = () => "sent";
  await cam.say("Thanks");
  await world.advance(MINUTE);

  expect([canWrite, cam.texts]).toEqual([true, [message.text]]);
  expect((await world.api("GET", `/api/chats/${id}/messages`)).items).toMatchObject([
    { from: "person", text: "Thanks" },
    { from: "human", text: message.text, state: "sent" },
    { from: "person", text: "How much?" },
  ]);
  await world.api("PATCH", `/api/chats/${id}`, { mode: "serve" });
  expect(await cam.say("And bread?")).toEqual(["Re: And bread?"]);
  expect(world.model.last.raw).toContain("2*3 dollars");
});

test("/resume on the phone ends it unseen, and a repeat of the owner's message stays ended", async () => {
  const { world, cam, phone } = await withCustomer();
  const first = phone.write("Hi Cam, your order is ready");
  await phone.send(first);
  expect(await cam.say("Great"), "in a chat that the owner began").toEqual([]);
  await phone.say("/resume");
  await phone.send(first);

  expect(world.owner.texts).toEqual(["Resumed: Cam is back to its usual rules."]);
  await cam.say("When?");
  expect(cam.texts).toEqual(["Re: When?"]);
});

test("a greeting does not count, marked or not, even in a backlog", async () => {
  const { world, cam, phone } = await withCustomer();
  await world.deliver(cam.write("one"), phone.write("Away", { more: { automatic: true } }));
  await world.advance(HOUR);
  const at = Date.now() - 10 * MINUTE;
  await world.deliver(cam.write("two", { at }), phone.write(GREETING, { at: at + SECOND }));
  expect(cam.texts).toEqual(["Re: one", "Re: two"]);
  expect((await world.chat("Cam")).quietUntil).toBeNull();

  await phone.say(GREETING);
  expect(await cam.say("three"), "the same words, typed").toEqual([]);
});

test("each of the owner's messages renews the hour, and one that they delete is forgotten", async () => {
  const { world, cam, phone } = await withCustomer();
  await phone.say("One moment");
  await world.advance(50 * MINUTE);
  const slip = phone.write("Our supplier charges us just 3 dollars for each of these");
  await world.deliver(cam.write("Well?"), slip);
  await phone.send(phone.delete(slip));
  await world.advance(50 * MINUTE);
  expect(await cam.say("Hello?")).toEqual([]);

  await world.advance(HOUR);
  expect(await cam.say("Bye")).toEqual(["Re: Bye"]);
  expect(world.model.last.raw).not.toContain("supplier");
});

test.each(["/stop", "a takeover"])("after %s nothing waits for a hung tool", async (way) => {
  const { world, cam, phone } = await withCustomer();
  const runs = world.tool("slow", { run: () => new Promise(() => {}) });
  world.model.script = ({ said }) => (said === "go" ? call("slow") : `Re: ${said}`);
  await cam.say("go");
  if (way === "/stop") await cam.say("/stop");
  else for (const text of ["Leave it", "/resume"]) await phone.say(text);

  expect(await cam.say("hello")).toEqual(["Re: hello"]);
  const typing = world.networks.typing.length;
  await world.advance(2 * MINUTE);
  expect([runs.length, world.networks.typing.length]).toEqual([1, typing]);
  expect(cam.texts.at(-1)).toBe("Re: hello");
});
