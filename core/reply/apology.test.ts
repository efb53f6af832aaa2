import * as fc from "fast-check";
import { expect, test } from "vitest";
import { apologyFor } from "./apology.ts";

test.each([
  ["Do you have a table for four tonight?", /^Sorry/],
  ["هل لديكم طاولة لأربعة أشخاص الليلة؟", /^عذرًا/],
  ["Haben Sie heute Abend einen Tisch für vier Personen?", /^Entschuldigung/],
  ["¿Tienen una mesa para cuatro personas esta noche?", /^Lo siento/],
  ["Avez-vous une table pour quatre personnes ce soir ?", /^Désolé/],
  ["क्या आज रात चार लोगों के लिए मेज़ है?", /^क्षमा/],
  ["Avete un tavolo per quattro persone questa sera?", /^Mi dispiace/],
  ["今夜、四人の席はありますか？", /^申し訳/],
  ["오늘 저녁 네 명 자리 있나요?", /^죄송/],
  ["Vocês têm uma mesa para quatro pessoas hoje à noite?", /^Desculpe/],
  ["У вас есть столик на четверых сегодня вечером?", /^Извините/],
  ["คืนนี้มีโต๊ะสำหรับสี่คนไหม", /^ขออภัย/],
  ["Bu akşam dört kişilik masanız var mı?", /^Üzgünüm/],
  ["今晚有四个人的位子吗？", /^抱歉/],
])("%s is apologised for in its language", async (text, apology) => {
  expect(await apologyFor(text)).toMatch(apology);
});

test("a few English words, or none, get English", async () => {
  const texts = [
    "",
    "👍",
    "12345",
    "hi",
    "hello",
    "ok",
    "yes",
    "no",
    "thanks",
    "test",
    "help",
    "menu",
    "price?",
    "Table for 4",
    "good morning",
    "Pip, status?",
    "are you there",
    "cancel my order",
    "Mail Bob",
    "call me later",
    "order status",
    "send me a quote",
    "delivery time?",
  ];
  const apologies = await Promise.all(texts.map(apologyFor));
  expect(texts.filter((_, index) => !apologies[index].startsWith("Sorry"))).toEqual([]);
});

test("any text gets one short apology", async () => {
  const short = fc.asyncProperty(fc.string({ unit: "binary", maxLength: 200 }), async (text) => {
    expect(await apologyFor(text)).toMatch(/^.{10,100}$/);
  });
  await fc.assert(short, { seed: 2 });
});
