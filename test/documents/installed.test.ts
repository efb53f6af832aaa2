import { expect, onTestFinished, test } from "vitest";
import { ask, startWithBot } from "../support/with-bot.ts";

test("an installation has the modules and the fonts for every kind of file", async () => {
  const bot = await startWithBot();
  onTestFinished(bot.close);
  const chart = { type: "bar", title: "東京", labels: ["a"], series: [{ values: [1] }] };
  const calls = [
    { name: "make_chart", arguments: chart },
    ...["pdf", "docx", "xlsx"].map((format) => ({
      name: "make_file",
      arguments: { format, title: "Итог", rows: [["a"], [1]] },
    })),
  ];
  bot.model.script = ({ results }) => (results.length > 0 ? results.join(" ") : { calls });
  await ask(bot.owner, "/start");
  expect(await ask(bot.owner, "Files, please")).toMatch(/東京\.png.*\.pdf.*\.docx.*\.xlsx/s);
});
