import assert from "node:assert/strict";
import { Tenant } from "../../support/tenant.ts";
import { ask, startBot } from "../bot.ts";
import { againstFloor, type Row } from "../rows.ts";
import { medians } from "../timing.ts";

/** Gives each person a chat like the first one's, as if they had written once. */
const ADD_CHATS = `
  INSERT INTO chats (id, connection, kind, address, person, active_at)
  SELECT lower(hex(randomblob(8))), connection, kind, addresses.address, addresses.person, active_at
  FROM addresses, (SELECT * FROM chats WHERE kind = 'person' LIMIT 1) AS first
  WHERE channel = 'telegram' AND addresses.person NOT IN (SELECT person FROM chats WHERE person NOTNULL);
  INSERT OR IGNORE INTO aliases (connection, address, chat) SELECT connection, address, id FROM chats;
`;

export async function* measure(): AsyncGenerator<Row> {
  await using bot = await startBot();

  async function memberAmong(people: number) {
    const tenant = await Tenant.create(bot.errand, bot.model);
    const account = bot.telegram.addBot();
    await tenant.call("POST", "/api/connections", { channel: "telegram", token: account.token });
    const { id: connection } = await tenant.untilConnection("connected");
    const ids = Array.from({ length: people }, (_, index) => 6e9 + people * 10 + index);
    await tenant.call("POST", "/api/people/allow", { connection, entries: ids.join(",") });
    const member = account.user({ id: ids[people / 2] });
    await ask(member, "hello");
    await bot.withWorkspaceFile(member, (database) => {
      database.exec(ADD_CHATS);
      const { chats } = database.prepare("SELECT count(*) AS chats FROM chats").get()!;
      assert(Number(chats) >= people, `There are only ${Number(chats)} chats`);
    });
    return member;
  }

  const [ofTen, ofThousands] = [await memberAmong(10), await memberAmong(10_000)];
  const { small, large } = await medians({
    small: (round) => ask(ofTen, `hi ${round}`),
    large: (round) => ask(ofThousands, `hi ${round}`),
  });
  yield againstFloor("Reply in a workspace of 10,000 people, against 10", large, small, 1.5);
}
