import { type BinaryNode, BufferJSON } from "@whiskeysockets/baileys";
import type { LinkContext } from "../channel.ts";
import type { Database } from "../database.ts";
import { DAY } from "../timings.ts";
import type { Addresses } from "./addresses.ts";
import type { MessageKey } from "./envelope.ts";

const KEEP_MS = 14 * DAY;

/**
 * "arrived": saved, and not yet read. "missing": the Worker was told that it could not be.
 * "done": in the spool, and the stanza is erased.
 */
type State = "arrived" | "missing" | "done";

export interface Entry extends MessageKey {
  seq: number;
  state: State;
  at: number;
  stanza: string | null;
  /** The key to later edits of this message. */
  secret: Uint8Array | null;
}

/**
 * Baileys sends a message's receipt before it hands the message over, so a crash in between would
 * lose it. Each stanza is therefore saved here first, and stays until its event is in the spool.
 */
export class Journal {
  readonly #database: Database;
  readonly #connection: string;
  readonly #addresses: Addresses;

  constructor({ database, connection }: LinkContext, addresses: Addresses) {
    this.#database = database;
    this.#connection = connection;
    this.#addresses = addresses;
  }

  /** A second copy of a message may use the other form of either address. */
  find({ id, chat, sender }: MessageKey): Entry | undefined {
    const sql = "SELECT * FROM whatsapp_inbound WHERE connection = ? AND id = ?";
    const same = this.#addresses.same.bind(this.#addresses);
    return this.#database
      .all<Entry>(sql, this.#connection, id)
      .find((entry) => same(entry.chat, chat) && same(entry.sender, sender));
  }

  /** Returns false for a message that has already been dealt with. */
  save(key: MessageKey, stanza: BinaryNode): boolean {
    const entry = this.find(key);
    if (entry?.state === "done") return false;
    const text = JSON.stringify(stanza, BufferJSON.replacer);
    if (entry?.state === "arrived" && entry.stanza === text) return true;
    this.#database.durably(() => {
      this.#database.run(
        "REPLACE INTO whatsapp_inbound VALUES (?, ?, ?, ?, ?, 'arrived', ?, ?, NULL)",
        entry?.seq ?? null,
        this.#connection,
        key.id,
        key.chat,
        key.sender,
        Date.now(),
        text,
      );
    });
    return true;
  }

  /** The entries still waiting for their content, oldest first. */
  open(): Entry[] {
    return this.#database.all(
      `SELECT * FROM whatsapp_inbound INDEXED BY whatsapp_inbound_open
       WHERE connection = ? AND state = 'arrived' ORDER BY seq`,
      this.#connection,
    );
  }

  markMissing({ seq }: Entry): void {
    this.#database.run("UPDATE whatsapp_inbound SET state = 'missing' WHERE seq = ?", seq);
  }

  finish({ seq }: Entry, secret: Uint8Array | null = null): void {
    const sql =
      "UPDATE whatsapp_inbound SET state = 'done', stanza = NULL, secret = ? WHERE seq = ?";
    this.#database.run(sql, secret, seq);
  }

  forget({ seq }: Entry): void {
    this.#database.run("DELETE FROM whatsapp_inbound WHERE seq = ?", seq);
  }

  prune(): void {
    const sql = "DELETE FROM whatsapp_inbound WHERE connection = ? AND at < ?";
    this.#database.run(sql, this.#connection, Date.now() - KEEP_MS);
  }
}

export function stanzaOf({ stanza }: Entry): BinaryNode | undefined {
  return stanza ? JSON.parse(stanza, BufferJSON.reviver) : undefined;
}
