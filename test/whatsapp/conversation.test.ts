/** What people send to a bot number, what the model is shown of it, and what they get back. */
import { randomBytes } from "node:crypto";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { until } from "../support/until.ts";
import { conversationOf, startWhatsApp, type WhatsAppInstallation } from "../support/whatsapp.ts";
import type { Phone } from "../whatsapp-server/src/index.ts";
import { deletion, edit, replyTo, sealedEdit, tag, withContext } from "./content.ts";
import { leaked } from "./traces.ts";

let wa: WhatsAppInstallation;

beforeAll(async () => {
  wa = await startWhatsApp();
});
afterAll(() => wa.close());

const latest = () => wa.model.requests.at(-1)!;

/** Has the model keep `words` waiting until the function that this returns is called. */
function holdAnswerTo(words: string) {
  const { promise, resolve } = Promise.withResolvers<string>();
  wa.when(words, () => promise);
  return () => resolve(`Held answer to ${words}`);
}

const untilAsked = (words: string) => until(() => wa.requests(words)[0], `the model to be asked`);

/** Sends one more message, and gives the conversation as the model then sees it. */
async function remembered(person: Phone) {
  await person.send(wa.linked, "Recap");
  await wa.untilText(person, "You said Recap");
  return conversationOf(latest());
}

describe("content", () => {
  test("a quote reaches the model with its author", async () => {
    const ann = await wa.member("Ann");
    const answer = await wa.ask(ann, "Pick a colour");
    await wa.ask(ann, replyTo({ ...answer, author: wa.linked.lid, text: "Teal" }, "Why?"));
    expect(latest().input).toMatch(/you.*Teal.*Why\?/s);
    await wa.ask(ann, replyTo({ id: "EARLIER", author: ann.lid, text: "Ochre" }, "Or this?"));
    expect(latest().input).toMatch(/Ann.*Ochre.*Or this\?/s);
  });

  test("a location and contact cards reach the model in words", async () => {
    const ann = await wa.member("Ann");
    const place = { degreesLatitude: 51.5007, degreesLongitude: -0.1246 };
    await wa.ask(ann, { locationMessage: { ...place, name: "Big Ben", address: "Westminster" } });
    expect(latest().input).toMatch(/Big Ben.*Westminster.*51\.5007.*-0\.1246/);
    await wa.ask(ann, { liveLocationMessage: { ...place, degreesLatitude: 48.8584 } });
    expect(latest().input).toContain("48.8584");

    const card = (displayName: string, number: string) => ({
      displayName,
      vcard: `BEGIN:VCARD\nVERSION:3.0\nFN:${displayName}\nitem1.TEL;waid=1:${number}\nEND:VCARD`,
    });
    await wa.ask(ann, { contactMessage: card("Plumber", "+1 202-555-0177") });
    expect(latest().input).toMatch(/Plumber.*\+1 202-555-0177/);
    const contacts = [card("Vet", "+1 202-555-0178"), card("Dentist", "+1 202-555-0179")];
    await wa.ask(ann, { contactsArrayMessage: { contacts } });
    expect(latest().input).toMatch(/Vet.*0178.*Dentist.*0179/s);
  });

  test("typing shows while the model works, in the chat that asked", async () => {
    const [ann, bob] = [await wa.member("Ann"), await wa.member("Bob")];
    const group = await wa.group([ann, bob]);
    const release = holdAnswerTo("think hard");
    await ann.send(wa.linked, "think hard");
    await bob.send(group, "Pip, think hard");
    await until(() => ann.typing.length >= 2, "typing in both chats");
    release();
    await wa.untilText(ann, "Held answer");
    await wa.untilText(bob, "Held answer", group);
    expect(new Set(ann.typing.map(({ chat }) => chat))).toEqual(new Set([wa.linked, group]));
    expect(bob.typing.map(({ chat, state }) => [chat === group, state])).toEqual([
      [true, "composing"],
    ]);
  });

  test("Markdown shows through and breaks links", async () => {
    const ann = await wa.member("Ann");
    const code = Array.from({ length: 200 }, (_, line) => `total_${line} = a_b * **rest  # sum`);
    const markdown = [
      "Pay at **https://example.com/pay_now** ***today***, since 2*3*4 is due.",
      "| Item | Price |\n|---|---|\n| Tea | 3 |\n| Cake | 5 |",
      `\`\`\`python\n${code.join("\n")}\n\`\`\``,
      "The end",
    ];
    wa.when("the invoice", () => markdown.join("\n\n"));
    await ann.send(wa.linked, "Send the invoice");
    await wa.untilText(ann, "The end");

    const parts = wa.texts(ann);
    expect(parts[0]).toMatch(
      /^Pay at https:\/\/example\.com\/pay_now (\*_today_\*|_\*today\*_), since 2\*3\*4 is due\.\n/,
    );
    expect(parts[0]).toMatch(/^.*Tea.*3.*$/m);
    expect(parts.join("\n")).not.toMatch(/\||---|python/);
    expect(parts.filter((part) => part.length > 4096)).toEqual([]);
    const blocks = parts.flatMap((part) => [...part.matchAll(/```\n(.*?)\n```/gs)]);
    expect(blocks.length).toBeGreaterThan(1);
    expect(blocks.map(([, lines]) => lines).join("\n")).toBe(code.join("\n"));
  });

  test("Prompt caching silently stops working", async () => {
    const ann = await wa.member("Ann");
    const t = Math.floor(Date.now() / 1000);
    await wa.ask(ann, "hi", { attributes: { t: t - 60 } });
    const first = latest();
    await wa.ask(ann, "thanks", { attributes: { t } });
    const second = latest();

    const { messages, tools } = first.body;
    expect(JSON.stringify(second.body.tools)).toBe(JSON.stringify(tools));
    expect(JSON.stringify(second.body.messages.slice(0, messages.length))).toBe(
      JSON.stringify(messages),
    );
    const clock = (seconds: number) => new Date(seconds * 1000).toISOString().slice(11, 16);
    expect(first.input).toContain(clock(t - 60));
    expect(second.input).toContain(clock(t));
    expect(second.system).not.toContain(clock(t));
  });

  test("Customers see errors and tool traces", async () => {
    const tomas = await wa.member("Tomás");
    const group = await wa.group([tomas, wa.owner]);
    const calls = [{ name: "shell", arguments: { command: "cat hours.txt" } }];
    wa.when("domingo", ({ results }) =>
      results.length === 0 ? { text: "Let me run cat hours.txt", calls } : { error: "billing" },
    );
    await wa.ask(tomas, "Hola, ¿abren ustedes el domingo por la mañana?");
    const alert = await wa.untilText(wa.owner, "Tomás");
    expect(alert).toMatch(/billing.*exceeded your current quota/s);

    // Even the owner is not given the details in front of others.
    await wa.ask(wa.owner, "Pip, ¿y nosotros abrimos el domingo por la tarde?", { chat: group });
    await wa.ask(tomas, "/status");
    const seen = [wa.texts(tomas)[0], ...wa.texts(tomas, group)];
    expect(seen).toEqual(Array(2).fill(expect.stringMatching(/^Lo siento[^\n]{0,100}$/)));
    expect(wa.texts(tomas).join()).not.toMatch(/hours\.txt|billing|quota|stand-in/);
    expect(wa.texts(tomas)).toHaveLength(2);
    expect(await wa.decisions()).toContainEqual(
      expect.objectContaining({ chat: tomas.lid, reason: "model-failed" }),
    );
  });
});

describe("groups", () => {
  test.for(["lid", "pn"] as const)(
    "an answer in a group addressed by %s reaches all, quotes the question and knows the talk",
    async (form) => {
      const [ann, bob] = [await wa.member("Ann"), await wa.member("Bob")];
      const chat = await wa.group([ann, bob], form);
      await wa.ask(ann, "My secret is saffron");
      expect(await wa.verdict(bob, "I am vegan", { chat })).toBe("not-addressed");
      const id = await ann.send(chat, "Pip, where shall we eat?");
      await wa.untilText(bob, "where shall we eat?", chat);

      expect(wa.texts(bob, chat)).toEqual(["You said Pip, where shall we eat?"]);
      expect(wa.replies(bob, chat)[0]!.content.extendedTextMessage?.contextInfo).toMatchObject({
        stanzaId: id,
        participant: ann[form],
      });
      expect(conversationOf(latest())).toMatch(/Bob.*I am vegan.*Ann.*where shall/s);
      expect(latest().raw).not.toContain("saffron");
    },
  );

  test("A real @mention is ignored", async () => {
    const [ann, lena] = [await wa.member("Ann"), await wa.member("Lena")];
    const chat = await wa.group([ann, lena]);
    const { lid, pn } = wa.linked;
    await wa.verdict(lena, "morning all", { chat });

    for (const jid of [lid, pn]) {
      const text = `${tag(jid)} ask ${tag(lena.lid)}`;
      const mention = withContext(text, { mentionedJid: [jid, lena.lid] });
      expect((await wa.ask(ann, mention, { chat })).text).toBe("You said @Pip ask @Lena");
    }
    const imageMessage = {
      ...(await wa.whatsapp.media.upload(randomBytes(64), "image")),
      caption: `${tag(lid)} what is this?`,
      contextInfo: { mentionedJid: [lid] },
    };
    const answer = await wa.ask(ann, { imageMessage }, { chat });
    expect(latest().input).toContain("@Pip what is this?");
    for (const author of [lid, pn]) {
      const reply = replyTo({ ...answer, author }, "go on");
      expect((await wa.ask(lena, reply, { chat })).text).toBe("You said go on");
    }
    const toLena = withContext(`${tag(lena.lid)} lunch?`, { mentionedJid: [lena.lid] });
    expect(await wa.verdict(ann, toLena, { chat })).toBe("not-addressed");
  });

  test.for(["warm", "cold"])("Calling the bot by name fails, when %s", async (warmth) => {
    const [ann, lena] = [await wa.member("Ann"), await wa.member("Lena")];
    const chat = await wa.group([ann, lena]);
    await wa.ask(lena, "Pip, hello", { chat });
    if (warmth === "cold") await wa.errand.kill("workerd");

    expect((await wa.ask(ann, "@Pip status?", { chat })).text).toBe("You said @Pip status?");
    expect(await wa.verdict(ann, "the pipeline is red", { chat })).toBe("not-addressed");
    const text = `Pip, check what ${tag(lena.lid)} said`;
    await wa.ask(ann, text, { chat, mentions: [lena] });
    expect(wa.texts(ann, chat).slice(2)).toEqual(["You said Pip, check what @Lena said"]);
  });

  test("a mention that an edit adds is answered, and nobody edits another's words", async () => {
    const [ann, bob] = [await wa.member("Ann"), await wa.member("Bob")];
    const chat = await wa.group([ann, bob]);
    const id = await ann.send(chat, "who has the key?");
    await wa.verdict(bob, edit(id, "I resign"), { chat });
    await wa.verdict(bob, deletion(id), { chat });
    await wa.ask(bob, "Pip, recap", { chat });
    expect(conversationOf(latest())).toContain("who has the key?");
    expect(conversationOf(latest())).not.toContain("I resign");

    const { lid } = wa.linked;
    const tagged = withContext(`${tag(lid)} who has the key?`, { mentionedJid: [lid] });
    const answer = await wa.ask(ann, edit(id, tagged), { chat });
    expect(answer.text).toBe("You said @Pip who has the key?");
  });
});

describe.for(["old", "encrypted"])("Edits arrive empty, in the %s format", (format) => {
  /** Sends a message, and gives a function that edits it. */
  async function sendEditable(from: Phone, conversation: string) {
    const messageSecret = randomBytes(32);
    const id = await from.send(wa.linked, { conversation, messageContextInfo: { messageSecret } });
    return (text: string) =>
      from.send(
        wa.linked,
        format === "old"
          ? { editedMessage: { message: edit(id, text) } }
          : sealedEdit(id, text, messageSecret, from.lid),
      );
  }

  test("before the answer is begun, only the new text is seen", async () => {
    const ann = await wa.member("Ann");
    // Once a turn has called a tool, later messages wait for the next one.
    const { promise, resolve } = Promise.withResolvers<string>();
    const busy = `Stay busy (${format})`;
    wa.when(busy, ({ results }) => (results[0] ? promise : { calls: [{ name: "nothing" }] }));
    await ann.send(wa.linked, busy);
    await until(() => wa.requests(busy)[1], "the turn's second step");
    const change = await sendEditable(ann, "Room for 4");
    await change("Room for 6");
    await wa.ask(ann, "/status");
    resolve("Free now");

    await wa.untilText(ann, "Room for");
    expect(wa.texts(ann).slice(1)).toEqual(["Free now", "You said Room for 6"]);
    expect(wa.model.requests.filter(({ raw }) => raw.includes("Room for 4"))).toEqual([]);
  });

  test("during the answer, the one reply is to the new text", async () => {
    const ann = await wa.member("Ann");
    const original = `Taxi for 4 (${format})`;
    const release = holdAnswerTo(original);
    const change = await sendEditable(ann, original);
    await untilAsked(original);
    await change("Taxi for 6");
    await wa.untilText(ann, "Taxi for 6");
    release();

    expect(await remembered(ann)).not.toContain("Taxi for 4");
    expect(wa.texts(ann)).toEqual(["You said Taxi for 6", "You said Recap"]);
  });

  test("after the answer, the model is told that it is a correction", async () => {
    const ann = await wa.member("Ann");
    const change = await sendEditable(ann, "Table for 4");
    await wa.untilText(ann, "Table for 4");
    await change("Table for 6");
    await wa.untilText(ann, "Table for 6");
    expect(latest().input).toMatch(/edit.*Table for 6/s);

    await change("Table for 6");
    await remembered(ann);
    expect(wa.texts(ann)).toHaveLength(3);
  });
});

test("a mistyped command that is corrected by an edit is run", async () => {
  const ann = await wa.member("Ann");
  await wa.ask(ann, "/halp", { id: "TYPO" });
  expect((await wa.ask(ann, edit("TYPO", "/help"))).text).toContain("/new");
  expect(wa.requests("/help")).toEqual([]);
});

describe("deletions", () => {
  test("a message deleted during its answer gets none, and is forgotten", async () => {
    const ann = await wa.member("Ann");
    const release = holdAnswerTo("wrong chat, darling");
    const id = await ann.send(wa.linked, "wrong chat, darling");
    const { closed } = await untilAsked("wrong chat, darling");
    await ann.send(wa.linked, deletion(id));
    await until(() => closed.aborted, "the model call to be abandoned");
    release();

    expect(await remembered(ann)).not.toContain("darling");
    expect(wa.texts(ann)).toEqual(["You said Recap"]);
  });

  test("a message deleted later is forgotten without a word", async () => {
    const ann = await wa.member("Ann");
    wa.when("My PIN is", () => "Noted");
    const id = await ann.send(wa.linked, "My PIN is quince");
    await wa.untilText(ann, "Noted");
    await ann.send(wa.linked, deletion(id));

    expect(await remembered(ann)).not.toContain("quince");
    expect(wa.texts(ann)).toEqual(["Noted", "You said Recap"]);
  });

  test("an edit that cannot be opened starts no turn", async () => {
    const ann = await wa.member("Ann");
    await ann.send(wa.linked, sealedEdit("UNKNOWN", "Table for 8", randomBytes(32), ann.lid));
    await remembered(ann);
    expect(wa.texts(ann)).toEqual(["You said Recap"]);
  });
});

test("the log and the terminal hold nothing of all that, and no secret", () => {
  const content = ["You said", "Big Ben", "Plumber", "domingo", "hours.txt", "saffron", "quince"];
  expect(wa.errand.log().length).toBeGreaterThan(0);
  expect(leaked(wa, [...content, "Table for", "Tomás", "Lena", "1303555"])).toEqual([]);
});
