import type { TelegramChat } from "../../stand-ins/telegram/chats.ts";
import { replyIn, startBot } from "../bot.ts";
import { againstFloor, atMost, type Row } from "../rows.ts";
import { medians } from "../timing.ts";

const CHATTER = [
  "Is anyone coming to dinner on Friday, or shall we move it",
  "The dinner is booked, and the train gets in at seven",
  "I left the keys with the neighbours before dinner",
  "我们今天晚上一起去吃饭吧，你几点下班",
];

/** The rare words are in the oldest messages alone. The common ones are in a quarter or more. */
const OLDEST = ["The plumber quoted 240 for the boiler", "水管工说修锅炉要两百四十元"];
const SEARCHES = {
  "a rare word": "plumber",
  "a common word": "dinner",
  "a rare Chinese word": "锅炉",
  "a common Chinese word": "吃饭",
};

export async function* measure(): AsyncGenerator<Row> {
  await using bot = await startBot();
  const { telegram, owner } = bot;
  const [short, long] = [await bot.allow(telegram.group()), await bot.allow(telegram.group())];
  const fill = (group: TelegramChat, count: number) =>
    bot.post(
      Array.from({ length: count }, (_, index) => {
        const text = OLDEST[index] ?? `${CHATTER[index % CHATTER.length]} ${index}`;
        return group.record(owner.user, { text });
      }),
    );
  await fill(long, 100_000);
  await fill(short, 100);

  // Each case has a speaker of its own, since the pace is kept for each person.
  const asking = async (group: typeof long, text: (round: number) => string, wanted?: string) => {
    const speaker = await bot.member();
    return (round: number) => {
      group.send(speaker, text(round));
      return replyIn(group, wanted);
    };
  };
  const question = (round: number) => `@${telegram.me.username} when? ${round}`;
  const { small, large } = await medians({
    small: await asking(short, question),
    large: await asking(long, question),
  });
  yield againstFloor("Reply in a chat of 100,000 messages, against 100", large, small, 1.5);

  const searches: Record<string, (round: number) => Promise<void>> = {};
  for (const [name, word] of Object.entries(SEARCHES)) {
    // The loop guard stops a command that keeps being repeated to the letter.
    searches[name] = await asking(long, (round) => `/search ${word}${"?".repeat(round)}`, word);
  }
  for (const [name, ms] of Object.entries(await medians(searches, 11))) {
    yield atMost(`\`/search\` there for ${name}, median`, ms, 50, "ms");
  }
}
