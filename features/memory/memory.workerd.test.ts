import { expect, test } from "vitest";
import { Phone } from "../../test/workerd/phone.ts";
import { call, World } from "../../test/workerd/world.ts";
import { termsOfFact } from "./relevance.ts";

test("facts are listed, corrected and forgotten with no model call", async () => {
  const { owner, model } = await World.open();
  expect(await owner.say("/remember Leo is *six*")).toEqual([
    expect.stringMatching(/^Remembered \(1\): Leo is .*six/),
  ]);
  await owner.say("/remember Leo is allergic to sesame");
  await owner.say("/remember leo is allergic to sesame");
  await owner.say("/correct 1 Leo is seven");
  expect(await owner.say("/memories")).toEqual([
    expect.stringMatching(/^. 3: Leo is seven\n. 2: Leo is allergic to sesame$/),
  ]);
  expect(await owner.say("/forget Leo")).toEqual([expect.stringContaining("Several facts match")]);
  expect(await owner.say("/forget allergy")).toEqual(["Forgotten: Leo is allergic to sesame"]);
  expect(await owner.say("/forget 2")).toEqual([expect.stringContaining("nothing numbered 2")]);
  expect(await owner.say("/memories sesame")).toEqual([expect.stringContaining("no saved fact")]);
  expect(model.requests).toEqual([]);

  await owner.say("Tell me about Leo");
  expect(model.last.input).toContain('3: "Leo is seven"');
  expect(model.last.raw).not.toMatch(/six|sesame/);
});

test("what the model saves is confirmed, and outlasts /new, eviction and the channel", async () => {
  const { owner, ownerOnTelegram, model, platform } = await World.open();
  model.steps(call("remember", { fact: "Olive takes oat milk", replaces: null }), "Noted.");
  expect(await owner.say("I take oat milk")).toEqual([
    "Noted.\n\nRemembered (1): Olive takes oat milk",
  ]);
  await owner.say("/new");
  await platform.evict();
  model.steps("Coming up.");
  for (const phone of [owner, ownerOnTelegram]) {
    await phone.say("A coffee, please");
    expect(model.last.input).toContain("Olive takes oat milk");
  }
});

test("facts and lists come along when two addresses prove to be one person", async () => {
  const world = await World.open();
  const ann = await world.person("Ann");
  await world.api("PATCH", `/api/connections/${world.connections.whatsapp}`, { dmPolicy: "open" });
  const hidden = new Phone(world, { ...ann.account, addresses: ["8801@lid"] });
  await ann.say("/remember I keep bees");
  await hidden.say("/remember I play the oboe");
  await hidden.say("/list shopping add reeds");
  const both = new Phone(world, {
    ...ann.account,
    addresses: ["8801@lid", ...ann.account.addresses],
  });
  await both.say("hello");
  expect(world.model.last.input).toMatch(/bees[^]*oboe/);
  expect(await both.say("/list shopping")).toEqual([expect.stringContaining("reeds")]);
  expect(await both.say("/forget oboe")).toEqual(["Forgotten: I play the oboe"]);
});

test("only an admin changes what is remembered for everyone", async () => {
  const world = await World.open();
  const [{ owner, model }, ann] = [world, await world.person("Ann")];
  await owner.say("/remember for everyone: bins go out on Monday");
  for (const command of ["/remember for everyone: no bins", "/forget 1", "/correct 1 no bins"]) {
    expect(await ann.say(command)).toEqual([expect.stringContaining("Only an admin")]);
  }
  model.steps(call("remember", { fact: "no bins", everyone: true }), ({ results }) => results[0]!);
  expect(await ann.say("Tell everyone")).toEqual([expect.stringContaining("Only an admin")]);
  expect(model.last.input).toContain("bins go out on Monday");
  expect(await owner.say("/correct 1 bins go out on Friday")).toEqual([
    expect.stringContaining("/correct 1 for everyone:"),
  ]);
  await owner.say("/correct 1 for everyone: bins go out on Friday");
  expect(await ann.say("/memories")).toEqual([expect.stringMatching(/Friday \(everyone\)$/)]);
});

test("the relevant fact among 10,000 reaches the model, in any language and in one call", async () => {
  const { owner, model, platform } = await World.open();
  const cases = [
    ["Leo is allergic to sesame", "Does Leo have any allergies?"],
    ["La contraseña del garaje es 4471", "cual era la contrasena del garaje?"],
    ["我的猫叫团子", "猫的名字是什么？"],
    ["パスポートは机の引き出しにある", "パスポートはどこ？"],
    ["กุญแจสำรองอยู่ใต้กระถาง", "กุญแจอยู่ที่ไหน?"],
    ["ليلى لديها حساسية من السمسم", "هل يوجد سمسم ممنوع؟"],
    ["Мою кошку зовут Мурка", "Какое имя у кошки?"],
    [
      "Ida has a gift",
      `${"abcdefghijklmnop".replace(/./g, "$&anger $&ilton $&umble $&orsed $&ektar ")}Ida?`,
    ],
  ];
  for (const [fact] of cases) await owner.say(`/remember ${fact}`);
  const fillers = [
    (n: number) => `Friend ${n} does have a dog that is called Rex${n}`,
    (n: number) => `${n % 1000 < 10 ? "Leo" : "Mia"} has lesson ${n}, and any day is fine`,
    (n: number) => `La casa ${n} del vecino es la que era azul`,
    (n: number) => `我的朋友${n}是什么时候来的`,
    (n: number) => `友達${n}の家はどこにある`,
    (n: number) => `เพื่อน${n}อยู่ที่ไหน`,
    (n: number) => `هل يوجد لديها كتاب ${n}`,
    (n: number) => `У друга ${n} какое хорошее имя`,
    (n: number) => `Neighbour ${n} is ${n % 1000 < 10 ? "allergic" : "used"} to pollen`,
  ];
  const rows = Array.from({ length: 10_000 }, (_, n) => fillers[n % fillers.length]!(n)).map(
    (text, n) => [n + 100, text, termsOfFact(text)],
  );
  const place = "'person/owner', 'assistant'";
  for (const query of [
    `INSERT INTO facts SELECT value ->> 0, ${place}, value ->> 1, 0 FROM json_each(?)`,
    `INSERT INTO fact_terms SELECT ${place}, term.value, row.value ->> 0
     FROM json_each(?) AS row, json_each(row.value, '$[2]') AS term`,
  ]) {
    await platform.sql("WORKSPACE", query, JSON.stringify(rows));
  }

  model.steps("Hm?");
  for (const [fact, question] of cases) {
    platform.meter.rowsRead = 0;
    await owner.say(question!);
    expect(model.last.input).toContain(fact);
    expect(model.last.input.length).toBeLessThan(4000);
    expect(platform.meter.rowsRead).toBeLessThan(4000);
  }
  expect(model.requests).toHaveLength(cases.length);
});
