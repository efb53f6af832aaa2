import { proto } from "@whiskeysockets/baileys";
import type { SendResult } from "../../core/wire/host.ts";
import type { LinkContext } from "../channel.ts";
import type { Database } from "../database.ts";
import { DAY } from "../timings.ts";

/** A phone that could not decrypt a message asks for it again when it is next online. */
const KEEP_CONTENT_MS = 7 * DAY;
/** An id tells a quote of the assistant from a quote of the phone's user. */
const KEEP_IDS_MS = 365 * DAY;

export type Verdict = Extract<SendResult, { status: "sent" | "refused" }>;

export interface Sent {
  chat: string;
  message: proto.IMessage | undefined;
  verdict: Verdict | undefined;
}

/** Every message that the host has tried to send, recorded before it left. */
export class SentLog {
  readonly #database: Database;
  readonly #connection: string;

  constructor({ database, connection }: LinkContext) {
    this.#database = database;
    this.#connection = connection;
  }

  has(id: string): boolean {
    const sql = "SELECT 1 FROM whatsapp_sent WHERE connection = ? AND id = ?";
    return this.#database.get(sql, this.#connection, id) !== undefined;
  }

  find(id: string): Sent | undefined {
    type Row = { chat: string; message: Uint8Array | null; verdict: string | null };
    const sql = "SELECT chat, message, verdict FROM whatsapp_sent WHERE connection = ? AND id = ?";
    const row = this.#database.get<Row>(sql, this.#connection, id);
    if (!row) return undefined;
    return {
      chat: row.chat,
      message: row.message ? proto.Message.decode(row.message) : undefined,
      verdict: row.verdict ? JSON.parse(row.verdict) : undefined,
    };
  }

  record(id: string, chat: string, message: proto.IMessage): void {
    const bytes = proto.Message.encode(message).finish();
    this.#database.durably(() => {
      const sql = "REPLACE INTO whatsapp_sent VALUES (?, ?, ?, ?, ?, NULL)";
      this.#database.run(sql, this.#connection, id, chat, Date.now(), bytes);
    });
  }

  /** The first verdict stands. */
  settle(id: string, verdict: Verdict): void {
    this.#database.run(
      "UPDATE whatsapp_sent SET verdict = ? WHERE connection = ? AND id = ? AND verdict IS NULL",
      JSON.stringify(verdict),
      this.#connection,
      id,
    );
  }

  prune(): void {
    this.#database.run(
      "UPDATE whatsapp_sent SET message = NULL WHERE connection = ? AND at < ? AND message NOT NULL",
      this.#connection,
      Date.now() - KEEP_CONTENT_MS,
    );
    const sql = "DELETE FROM whatsapp_sent WHERE connection = ? AND at < ?";
    this.#database.run(sql, this.#connection, Date.now() - KEEP_IDS_MS);
  }
}
