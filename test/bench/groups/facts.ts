import assert from "node:assert/strict";
import type { DatabaseSync } from "node:sqlite";
import { termsOfFact } from "../../../features/memory/relevance.ts";
import { ask, startBot } from "../bot.ts";
import { againstFloor, type Row } from "../rows.ts";
import { medians } from "../timing.ts";

const NAMES = ["Leo", "Mara", "Idris", "Chen", "Noor", "Olga", "Tom"];
const VERBS = ["lives near", "works at", "likes", "is saving for", "has the key to"];

/** Adds facts beside one that `/remember` saved. The question's words are in thousands of them. */
function addFacts(database: DatabaseSync, beside: string, count: number) {
  const { holder, agent } = database.prepare("SELECT * FROM facts WHERE text = ?").get(beside)!;
  const addFact = database.prepare(
    "INSERT INTO facts (holder, agent, text, at) VALUES (?, ?, ?, ?)",
  );
  const addTerm = database.prepare("INSERT INTO fact_terms VALUES (?, ?, ?, ?)");
  for (let index = 0; index < count; index++) {
    const text = `${NAMES[index % NAMES.length]} ${VERBS[index % VERBS.length]} house ${index}`;
    const { lastInsertRowid } = addFact.run(holder!, agent!, text, Date.now());
    for (const term of [`=${text.toLowerCase()}`, ...termsOfFact(text)]) {
      addTerm.run(holder!, agent!, term, lastInsertRowid);
    }
  }
}

export async function* measure(): AsyncGenerator<Row> {
  await using bot = await startBot();
  const [few, many] = [await bot.member(), await bot.member()];
  await ask(few, "/remember Leo likes pears", "Remembered");
  await ask(many, "/remember Leo likes plums", "Remembered");
  await bot.withWorkspaceFile(many, (database) => {
    addFacts(database, "Leo likes pears", 9);
    addFacts(database, "Leo likes plums", 9999);
  });

  const { small, large } = await medians({
    small: (round) => ask(few, `Leo likes pears? ${round}`),
    large: (round) => ask(many, `Leo likes plums? ${round}`),
  });
  const { raw } = bot.model.requests.findLast(({ input }) => input.includes("plums?"))!;
  assert(raw.includes('\\"Leo likes plums\\"'), "The oldest fact did not reach the model");
  yield againstFloor("Reply to a person with 10,000 facts, against 10", large, small, 1.5);
}
