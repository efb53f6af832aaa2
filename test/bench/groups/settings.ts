import { startBot } from "../bot.ts";
import { atMost, type Row, show } from "../rows.ts";
import { percentile } from "../timing.ts";

const CHANGES = 20;

export async function* measure(): AsyncGenerator<Row> {
  await using bot = await startBot();
  const times = [];
  let stale = 0;
  for (let change = 0; change < CHANGES; change++) {
    const dmPolicy = change % 2 ? "disabled" : "open";
    const stranger = bot.telegram.user();
    const start = performance.now();
    await bot.main.call("PATCH", `/api/connections/${bot.connection}`, { dmPolicy });
    times.push(performance.now() - start);

    await bot.post([stranger.record(stranger.user, { text: "hi" })]);
    const decisions = await bot.main.list("/api/decisions");
    const { reason } = decisions.findLast(({ sender }) => sender === String(stranger.id));
    if ((reason === "admitted") !== (dmPolicy === "open")) stale++;
  }
  yield atMost(`Changes not in force on return, of ${CHANGES}`, stale, 0);
  yield { name: "A change's request, median", figure: show(percentile(times, 0.5), "ms") };
}
