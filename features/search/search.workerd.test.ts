import * as fc from "fast-check";
import { expect, test } from "vitest";
import type { Phone } from "../../test/workerd/phone.ts";
import { call, World } from "../../test/workerd/world.ts";

const NOTHING = ["I found no message with those words."];

async function open() {
  const world = await World.open();
  world.model.steps("Fine.");
  return world;
}

const search = async (phone: Phone, query: string) => (await phone.say(`/search ${query}`)).join();

test("a message is found by a word of it in any language, and no other is", async () => {
  const { owner, model } = await open();
  const cases = [
    ["我给山姆买了一架望远镜和一只猫", "望远镜", "猫", "山姆 望远镜"],
    ["パスポートは机の引き出しにあります", "パスポート", "ﾊﾟｽﾎﾟｰﾄ", "机のパスポート"],
    ["กุญแจสำรองอยู่ใต้กระถางต้นไม้", "กุญแจ", "สำรอง"],
    ["여권은 서랍에 있어요", "여권"],
    ["ذَهَبْتُ إلى المَدْرَسَةِ مع أحمد", "مدرسة", "احمد", "المدرسه"],
    ["Мы купили ёлку и новую книгу", "елка", "КНИГА"],
    ["Rendez-vous au café de Łódź, Hauptstraße", "CAFE", "lodz", "hauptstrasse"],
    ["The plumber quoted 4471 for boilers", "plumb", "quote boiler", "4471"],
    ["मेरी किताब मेज़ पर है", "किताब"],
  ];
  for (const [text] of cases) await owner.say(text!);
  await owner.say("/new");
  for (const [text, ...queries] of cases) {
    for (const query of queries) {
      const [line, ...others] = (await search(owner, query)).split("\n");
      expect(line, query).toMatch(/^. Mon 2030-01-07 09:0\d, you: /);
      expect(line, query).toContain(text);
      expect(others, query).toEqual([]);
    }
  }
  for (const query of ["レポート", "กุ้งแห้ง", "447"]) {
    expect(await owner.say(`/search ${query}`)).toEqual(NOTHING);
  }
  expect(await search(owner, "plumber invoice")).toMatch(/^No message has all[^]*4471/);
  expect(model.requests).toHaveLength(cases.length);
});

test("search follows edits, deletions and /undo", async () => {
  const { owner } = await open();
  const [table, pin] = [owner.write("a table for quartet"), owner.write("my PIN is 9182")];
  await owner.send(table);
  await owner.send(pin);
  await owner.say("the walrus");
  expect(await search(owner, "9182")).toContain("my PIN");
  await owner.say("/undo");
  await owner.say("the narwhal");
  await owner.send(owner.edit(table, "a table for sextet"), owner.delete(pin));
  for (const gone of ["quartet", "9182", "walrus"]) {
    expect(await owner.say(`/search ${gone}`)).toEqual(NOTHING);
  }
  expect(await search(owner, "sextet")).toContain("a table for sextet");
  expect(await search(owner, "narwhal")).toContain("the narwhal");
});

test("nothing that is typed acts as search syntax", async () => {
  const { owner, logs } = await open();
  await owner.say("near and not or");
  const piece = fc.oneof(
    fc.constantFrom('"', "*", "(", "NEAR(", " OR ", "NOT", "terms:", "^", "-", "'; --", "%", "\\"),
    fc.constantFrom("\u0301", "\u0e31", "ـــ", "❤️", "ー", "𠀀", "𐐀".repeat(41), "a".repeat(70)),
    fc.string({ unit: "binary", maxLength: 4 }),
  );
  await fc.assert(
    fc.asyncProperty(fc.array(piece, { minLength: 1, maxLength: 6 }), async (pieces) => {
      expect(await search(owner, pieces.join(""))).toMatch(
        /found no message|near and not or|Fine|longer than 300|Say a little more|is empty/,
      );
    }),
    { seed: 1, numRuns: 25 },
  );
  expect(await search(owner, 'NEAR("and" OR*')).toContain("near and not or");
  expect(logs.filter(({ level }) => level === "error")).toEqual([]);
});

test("the tool finds the place in a long message from another of one's own chats", async () => {
  const { owner, ownerOnTelegram, model } = await open();
  await ownerOnTelegram.say(
    `${"the filler ".repeat(200)}the gate code is 5521${" more".repeat(99)}`,
  );
  model.steps(call("search", { query: "the gate code" }), "Found.");
  await owner.say("What is the gate code?");
  expect(JSON.parse(model.last.results[0]!).messages).toEqual([
    { at: expect.any(String), from: "you", text: expect.stringMatching(/^….*code is 5521.*…$/) },
  ]);
});

test("a forwarded message that a search turns up is still outside content", async () => {
  const { owner, model } = await open();
  await owner.say("Invoices go to ledger@example.net", { forwarded: true });
  await owner.say("/new");
  model.steps(
    call("search", { query: "invoices" }),
    call("remember", { fact: "Use ledger" }),
    "Ok",
  );
  expect((await owner.say("Look it up")).at(-1)).toContain("/approve");
  expect((await owner.say("/memories")).join()).not.toContain("ledger");
});
