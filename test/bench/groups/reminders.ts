import assert from "node:assert/strict";
import { now } from "../../stand-ins/telegram/chats.ts";
import { ask, startBot } from "../bot.ts";
import { atMost, type Row } from "../rows.ts";
import { percentile } from "../timing.ts";

const REMINDERS = 1000;
const SPREAD_MS = 60_000;
/** Each chat then rests 15 s between reminders, which is long enough for it to leave memory. */
const PEOPLE = 250;

export async function* measure(): AsyncGenerator<Row> {
  await using bot = await startBot();
  const people = Array.from({ length: PEOPLE }, () => bot.telegram.user());
  const entries = people.map(({ id }) => id).join(",");
  await bot.main.call("POST", "/api/people/allow", { connection: bot.connection, entries });

  // Setting the reminders must be over before the first is due, however slow the machine is.
  const openedAt = Date.now();
  await Promise.all(people.map((person) => ask(person, "/timezone", "UTC")));
  const leadMs = 2000 + Math.ceil(((Date.now() - openedAt) * REMINDERS) / PEOPLE);

  const start = Date.now() + leadMs;
  const dueOf = (index: number) => start + (index * SPREAD_MS) / REMINDERS;
  const lateness = people.map(async (person) => {
    const found = [];
    // Each reminder is first confirmed.
    for (let count = 0; count < (2 * REMINDERS) / PEOPLE; count++) {
      const { text } = await person.nextMessage(leadMs + SPREAD_MS);
      if (!text.includes(" is set "))
        found.push(Date.now() - dueOf(Number(/tea(\d+)/.exec(text)![1])));
    }
    return found;
  });
  const commands = Array.from({ length: REMINDERS }, (_, index) => {
    const person = people[index % PEOPLE]!;
    // Only in a message that arrives late does a delay count from its date, which makes it exact.
    const message = person.record(person.user, { date: now() - 120 });
    const seconds = (dueOf(index) - message.date * 1000) / 1000;
    return { ...message, text: `/remind in ${seconds.toFixed(3)} seconds tea${index}` };
  });
  const [, ...each] = await Promise.all([bot.post(commands), ...lateness]);

  await bot.withWorkspaceFile(people[0]!, (database) => {
    const saved = database.prepare("SELECT last_due FROM jobs ORDER BY last_due").all();
    assert.deepEqual(
      saved.map((job) => job.last_due),
      commands.map((_, index) => dueOf(index)),
    );
  });
  const times = each.flat();
  assert.equal(times.length, REMINDERS);
  assert(Math.min(...times) >= 0, `A reminder came ${-Math.min(...times)} ms early`);
  yield atMost("Lateness with 1,000 over a minute, p99", percentile(times, 0.99), 1000, "ms");
}
