import { ask, startBot } from "../bot.ts";
import { crowdOf } from "../crowd.ts";
import { againstFloor, type Row } from "../rows.ts";
import { medians } from "../timing.ts";

export async function* measure(): AsyncGenerator<Row> {
  await using bot = await startBot();

  const [ofTen, ofThousands] = [
    (await crowdOf(bot, 10)).member,
    (await crowdOf(bot, 10_000)).member,
  ];
  const { small, large } = await medians({
    small: (round) => ask(ofTen, `hi ${round}`),
    large: (round) => ask(ofThousands, `hi ${round}`),
  });
  yield againstFloor("Reply in a workspace of 10,000 people, against 10", large, small, 1.5);
}
