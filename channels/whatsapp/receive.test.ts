import * as fc from "fast-check";
import { expect, test } from "vitest";
import { ZodError } from "zod";
import { receive } from "./receive.ts";

const SELF = ["12025550100@s.whatsapp.net", "100@lid"];
const ANN = ["12025550142@s.whatsapp.net", "142@lid"];
const GROUP = ["120363000000000001@g.us"];
const EVENT = {
  id: "A1",
  at: 1e12,
  self: SELF,
  chat: ANN,
  sender: ANN,
  name: "Ann",
  content: { type: "text", text: "hi" },
};
const MEDIA = {
  type: "audio",
  mediaKey: "",
  fileSha256: "",
  message: { id: "A1", chat: ANN[0], sender: ANN[0], fromMe: false },
};

const read = (changes: object) => receive({ ...EVENT, ...changes });

test("a text keeps its sender's addresses, its time and its exact words", async () => {
  const texts = fc.string({ unit: "binary", minLength: 1 }).filter((text) => text.trim() !== "");
  const kept = fc.property(texts, (text) => {
    expect(read({ content: { type: "text", text } })).toMatchObject({
      ref: "A1",
      at: 1e12,
      chat: { addresses: ANN, audience: "person" },
      sender: { addresses: ANN, name: "Ann" },
      body: { kind: "message", text },
    });
  });
  await fc.assert(kept, { seed: 2 });
});

test("in a group, one id from two senders is two messages, and from one sender is one", () => {
  const keyOf = (sender: string[]) => read({ chat: GROUP, sender }).key;
  expect(read({ chat: GROUP, title: "Family" }).chat).toMatchObject({
    audience: "group",
    title: "Family",
  });
  expect(keyOf(["9@lid"])).not.toBe(keyOf(ANN));
  expect([keyOf(ANN.toReversed()), keyOf([ANN[1]])]).toEqual([keyOf(ANN), keyOf(ANN)]);
});

test("a message that was announced as missing is not a repeat when it does come", () => {
  const missing = read({ content: { type: "missing" } });
  expect(missing.body).toEqual({ kind: "missing" });
  expect(missing.key).not.toBe(read({}).key);
});

test("edits and deletions name their target, and an empty envelope is nothing", () => {
  const bodyOf = (content: object) => read({ content })?.body;
  expect(bodyOf({ type: "edit", target: "A0", text: "6" })).toEqual({
    kind: "edit",
    target: "A0",
    text: "6",
  });
  expect(bodyOf({ type: "delete", target: "A0" })).toEqual({ kind: "delete", target: "A0" });
  expect(bodyOf({ type: "edit", target: "A0", text: "" })).toBeUndefined();
  expect(bodyOf({ type: "text", text: " \n" })).toBeUndefined();
});

test.each([
  [
    { type: "location", latitude: 40.4168, longitude: -3.7038, name: "Sol" },
    /Sol.*40\.4168.*-3\.7038/,
  ],
  [
    {
      type: "contacts",
      cards: [
        {
          name: "Bob",
          vcard:
            "BEGIN:VCARD\r\nitem1.TEL;waid=1:+1 202\r\n  555 0143\r\nEMAIL:bob@example.com\r\nEND:VCARD",
        },
      ],
    },
    /Bob; \+1 202 555 0143; bob@example\.com\)/,
  ],
  [{ type: "media", media: MEDIA, isVoiceNote: true }, /voice note/],
  [
    {
      type: "media",
      media: { ...MEDIA, type: "document" },
      fileName: "plan.pdf",
      caption: "Pip, see",
    },
    /plan\.pdf.*Pip, see/s,
  ],
  [{ type: "other", what: "poll" }, /poll/],
])("what is not text is put into words: %#", (content, words) => {
  expect(read({ content }).body).toMatchObject({
    kind: "message",
    text: expect.stringMatching(words),
  });
});

test("mentions are spelt as in the text, and a quote says whether the assistant wrote it", () => {
  const quote = {
    id: "Q1",
    sender: SELF,
    sentByHost: true,
    content: { type: "text", text: "Six?" },
  };
  expect(read({ mentions: [SELF.toReversed()], quote, forwarded: true })).toMatchObject({
    mentions: [{ token: "@100", addresses: SELF.toReversed() }],
    quote: { ref: "Q1", isOwn: true, text: "Six?" },
    forwarded: true,
  });
});

test.each(["status@broadcast", "1@newsletter", "867051314767696@bot", "1:2@s.whatsapp.net"])(
  "%s is not a chat",
  (jid) => expect(() => read({ chat: [jid] })).toThrow(ZodError),
);

test("a damaged event is read or refused as malformed, and never fails otherwise", async () => {
  const fields = fc.constantFrom(...Object.keys(EVENT), "quote", "mentions");
  const safe = fc.property(fields, fc.jsonValue(), (field, value) => {
    try {
      read({ [field]: value });
    } catch (error) {
      expect(error).toBeInstanceOf(ZodError);
    }
  });
  await fc.assert(safe, { seed: 2, numRuns: 300 });
});
