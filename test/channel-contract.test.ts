/** What every channel promises. Each joins with a driver in support/channel-drivers.ts. */
import { afterEach, beforeAll, beforeEach, describe, expect, test } from "vitest";
import type { ModelServer } from "./stand-ins/model.ts";
import { type Conversation, DRIVERS, type Stage, startStage } from "./support/channel-drivers.ts";
import { answerMark, holdNextAnswer, lastMarks } from "./support/marks.ts";
import { until } from "./support/until.ts";
import { WhatsAppServer } from "./whatsapp-server/src/index.ts";

let stages: Stage[];
beforeAll(async () => {
  const whatsapp = await WhatsAppServer.start();
  stages = await Promise.all([startStage(whatsapp, false), startStage(whatsapp, true)]);
  return async () => {
    await Promise.all(stages.map((stage) => stage.close()));
    await whatsapp.stop();
  };
});

describe.each(DRIVERS)("$name", (driver) => {
  let open: () => Promise<Conversation>;
  let model: ModelServer;
  let chat: Conversation;
  let callsBefore: number;
  // A summary of an earlier test's chat, which offers no tools, may come at any time.
  const calls = () => model.requests.slice(callsBefore).filter(({ tools }) => tools[0]).length;
  const ask = async (text: string) => {
    await chat.send(text);
    return chat.next();
  };

  beforeAll(async () => {
    const stage = stages[driver.hasPublicUrl ? 1 : 0]!;
    ({ model } = stage);
    open = await driver.connect(stage);
  });
  beforeEach(async () => {
    model.script = answerMark;
    callsBefore = model.requests.length;
    chat = await open();
  });
  // Replies leave in order, so one that a test did not expect would come before this one.
  afterEach(async () => {
    model.script = answerMark;
    expect(await ask("m999")).toBe("Heard m999");
    expect(model.violations).toEqual([]);
  });

  test("answers each message once, remembers, and ignores a repeated event", async () => {
    expect(await ask("m1")).toBe("Heard m1");
    await chat.repeat();
    expect(await ask("m2")).toBe("Heard m2");
    expect(lastMarks(model)).toEqual(["m1", "Heard m1", "m2"]);
    expect(calls()).toBe(2);
  });

  test("keeps a burst in order, and lets no other chat into it", async () => {
    const other = await open();
    await other.send("m500");
    expect(await other.next()).toBe("Heard m500");

    const burst = Array.from({ length: 30 }, (_, index) => `m${index + 1}`);
    for (const mark of burst) await chat.send(mark);
    const answered = [await chat.next()];
    while (answered.at(-1) !== "Heard m30") answered.push(await chat.next());
    expect(answered).toEqual(
      burst.map((it) => `Heard ${it}`).filter((it) => answered.includes(it)),
    );
    expect(lastMarks(model).filter((it) => !it.startsWith("Heard"))).toEqual(burst);
  });

  test("splits long Markdown within the limit, and loses none of it", async () => {
    let count = 0;
    const words = (length: number) => Array.from({ length }, () => `w${count++}`).join(" ");
    const lines = (length: number, line: () => string) => Array.from({ length }, line).join("\n");
    const size = Math.min(Math.ceil(driver.maxLength / 24), 800);
    const markdown = [
      `# ${words(3)}`,
      `**${words(size * 6)}**`,
      lines(size, () => `- *${words(2)}* <b> & 👩‍👩‍👧 ${words(1)}`),
      "```js\n" + lines(size, () => `if (a < b) { ${words(3)} }`) + "\n```",
      `> [${words(2)}](https://example.com/?a=1&b=2) THE END`,
    ].join("\n\n");
    model.script = () => markdown;

    const parts = [await ask("m1")];
    while (!parts.at(-1)!.includes("THE END")) parts.push(await chat.next());
    if (driver.showsWhole) return expect(parts).toEqual([markdown]);
    expect(parts.length).toBeGreaterThan(1);
    for (const part of parts) {
      expect(part.length).toBeLessThanOrEqual(driver.maxLength);
      expect(part.isWellFormed()).toBe(true);
      expect(part).not.toMatch(/\*\*|^# |&amp;/m);
      expect(part.split("```").length % 2).toBe(1);
    }
    const whole = parts.join("\n");
    expect(whole.match(/w\d+/g)).toEqual(markdown.match(/w\d+/g));
    expect(whole.match(/<b> & 👩‍👩‍👧/g)).toHaveLength(size);
  });

  test("obeys commands in any letter case, and names an unknown one, with no model call", async () => {
    const help = await ask("/HELP");
    for (const name of ["help", "new", "stop", "status", "retry", "undo"]) {
      expect(help).toContain(`/${name}`);
    }
    expect(await ask("/Status")).toMatch(/is ready/);
    expect(await ask("/sToP")).toMatch(/nothing.*stop/);
    expect(await ask("/Retry")).toMatch(/nothing to retry/);
    expect(await ask("/UNDO")).toMatch(/nothing to undo/);
    expect(await ask("/New")).toMatch(/new conversation/);
    expect(await ask("/frobnicate now")).toMatch(/no \/frobnicate.*\/help/);
    expect(calls()).toBe(0);
    expect(await ask("/etc/hosts is m1")).toBe("Heard m1");
  });

  test("/retry answers again, /undo forgets one exchange, and /new forgets all", async () => {
    await ask("m1");
    await ask("m2");
    expect(await ask("/RETRY")).toBe("Heard m2");
    expect(lastMarks(model)).toEqual(["m1", "Heard m1", "m2"]);
    await ask("/Undo");
    await ask("m3");
    expect(lastMarks(model)).toEqual(["m1", "Heard m1", "m3"]);
    await chat.send("/NEW");
    await chat.send("m4");
    expect([await chat.next(), await chat.next()]).toEqual([
      expect.stringMatching(/new/),
      "Heard m4",
    ]);
    expect(lastMarks(model)).toEqual(["m4"]);
    expect(calls()).toBe(5);
  });

  test("/status does not wait for a turn, and /stop ends it with no reply", async () => {
    const { asked, release } = holdNextAnswer(model);
    await chat.send("m1");
    const { closed } = await asked;
    expect(await ask("/status")).toMatch(/working/);
    expect(await ask("/STOP")).toBe("Stopped.");
    await until(() => closed.aborted, "the model call to be dropped");
    release();
    expect(calls()).toBe(1);
  });

  test("a second message restarts the turn, and one reply answers both", async () => {
    const { asked, release } = holdNextAnswer(model);
    await chat.send("m1");
    const { closed } = await asked;
    expect(await ask("m2")).toBe("Heard m2");
    expect(lastMarks(model)).toEqual(["m1", "m2"]);
    await until(() => closed.aborted, "the first model call to be dropped");
    release();
  });

  test("a provider's failure gives one plain message, and /retry recovers", async () => {
    const message = `Incorrect API key provided: ${model.apiKey}`;
    model.script = () => ({ status: 401, body: { error: { message } } });
    const reply = await ask("m1, can you please help me with this?");
    expect(reply).toMatch(/^Sorry|refused the API key/);
    expect(reply).not.toMatch(new RegExp(`${model.apiKey}|[{}]|Error:`));
    model.script = answerMark;
    expect(await ask("/retry")).toBe("Heard m1");
    expect(lastMarks(model)).toEqual(["m1"]);
  });
});
