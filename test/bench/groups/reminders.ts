import assert from "node:assert/strict";
import { startBot } from "../bot.ts";
import { atMost, type Row } from "../rows.ts";
import { percentile } from "../timing.ts";

const REMINDERS = 1000;
const SPREAD_MS = 60_000;
/** Each chat then rests 15 s between reminders, which is long enough for it to leave memory. */
const PEOPLE = 250;
/** Time to set them all. On a slower machine the first ones compete with the setting. */
const LEAD_MS = 15_000;

export async function* measure(): AsyncGenerator<Row> {
  await using bot = await startBot();
  const people = Array.from({ length: PEOPLE }, () => bot.telegram.user());
  const entries = people.map(({ id }) => id).join(",");
  await bot.main.call("POST", "/api/people/allow", { connection: bot.connection, entries });

  const start = Date.now() + LEAD_MS;
  const dueOf = (index: number) => start + (index * SPREAD_MS) / REMINDERS;
  const lateness = people.map(async (person) => {
    const found = [];
    // Each reminder is first confirmed.
    for (let count = 0; count < (2 * REMINDERS) / PEOPLE; count++) {
      const { text } = await person.nextMessage(LEAD_MS + SPREAD_MS);
      if (!text.includes(" is set "))
        found.push(Date.now() - dueOf(Number(/tea(\d+)/.exec(text)![1])));
    }
    return found;
  });
  const commands = Array.from({ length: REMINDERS }, (_, index) => {
    const person = people[index % PEOPLE]!;
    person.forbidden = undefined;
    const message = person.record(person.user, {});
    // A delay counts from the message's date.
    const seconds = (dueOf(index) - message.date * 1000) / 1000;
    return { ...message, text: `/remind in ${seconds.toFixed(3)} seconds tea${index}` };
  });
  const [, ...each] = await Promise.all([bot.post(commands), ...lateness]);

  const times = each.flat();
  assert.equal(times.length, REMINDERS);
  assert(Math.min(...times) >= 0, `A reminder came ${-Math.min(...times)} ms early`);
  yield atMost("Lateness with 1,000 over a minute, p99", percentile(times, 0.99), 1000, "ms");
}
