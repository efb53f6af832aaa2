import type { LinkContext } from "../channel.ts";
import type { Database } from "../database.ts";

/** What sending needs to know of a direct chat. A party is one person's list of addresses. */
export class Chats {
  readonly #database: Database;
  readonly #connection: string;

  constructor({ database, connection }: LinkContext) {
    this.#database = database;
    this.#connection = connection;
  }

  about(party: string[]): { hasWritten: boolean; timer: number } {
    const row = this.#database.get<{ has_written: number | null; timer: number | null }>(
      `SELECT max(has_written) AS has_written, max(timer) AS timer FROM whatsapp_chats
       WHERE connection = ? AND jid IN (SELECT value FROM json_each(?))`,
      this.#connection,
      JSON.stringify(party),
    );
    return { hasWritten: Boolean(row?.has_written), timer: row?.timer ?? 0 };
  }

  noteWritten(party: string[]): void {
    const sql = `INSERT INTO whatsapp_chats (connection, jid, has_written) VALUES (?, ?, 1)
                 ON CONFLICT DO UPDATE SET has_written = 1 WHERE NOT has_written`;
    for (const jid of party) this.#database.run(sql, this.#connection, jid);
  }

  /** Seconds until the chat's messages disappear. Zero is never. */
  setTimer(party: string[], timer: number): void {
    const sql = `INSERT INTO whatsapp_chats (connection, jid, timer) VALUES (?, ?, ?)
                 ON CONFLICT DO UPDATE SET timer = excluded.timer WHERE timer != excluded.timer`;
    for (const jid of party) this.#database.run(sql, this.#connection, jid, timer);
  }
}
