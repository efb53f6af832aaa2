import {
  type AuthenticationCreds,
  type AuthenticationState,
  BufferJSON,
  initAuthCreds,
  proto,
} from "@whiskeysockets/baileys";
import type { LinkContext } from "../channel.ts";
import type { Database } from "../database.ts";
import { DAY } from "../timings.ts";

const KEEP_PLAINTEXTS_MS = 7 * DAY;

/** By key type, then id. Null deletes. Baileys passes on "plaintext", a type of the host's own. */
export type KeyChanges = Record<string, Record<string, unknown> | undefined>;

/**
 * One number's credentials and Signal keys. It is synchronous on purpose: Baileys locks a session
 * under different names for sending and receiving, so any latency here would corrupt sessions.
 */
export class KeyStore {
  readonly #database: Database;
  readonly #connection: string;

  constructor({ database, connection }: LinkContext) {
    this.#database = database;
    this.#connection = connection;
  }

  /** Undefined until a phone has approved the link. `creds.registered` stays false after a scan. */
  pairedCreds(): AuthenticationCreds | undefined {
    const creds = this.read<AuthenticationCreds>("creds", "");
    return creds?.account ? creds : undefined;
  }

  /** The state for one socket, which can change nothing once `signal` has aborted. */
  authState(signal: AbortSignal): AuthenticationState {
    return {
      // An abandoned pairing leaves credentials that WhatsApp would refuse, so each starts anew.
      creds: this.pairedCreds() ?? initAuthCreds(),
      keys: {
        get: (type, ids) => {
          signal.throwIfAborted();
          return Object.fromEntries(ids.map((id) => [id, this.read<never>(type, id) as never]));
        },
        set: (changes) => {
          signal.throwIfAborted();
          // A decryption that a power cut undoes is redone from the journal, so it needs no fsync.
          if (Object.hasOwn(changes, "plaintext")) this.write(changes);
          else this.#database.durably(() => this.#apply(changes));
        },
      },
    };
  }

  saveCreds(creds: AuthenticationCreds): void {
    this.#database.durably(() => this.#apply({ creds: { "": creds } }));
  }

  read<Value>(type: string, id: string): Value | undefined {
    const row = this.#database.get<{ json: string }>(
      "SELECT json FROM whatsapp_keys WHERE connection = ? AND type = ? AND id = ?",
      this.#connection,
      type,
      id,
    );
    if (!row) return undefined;
    const value = JSON.parse(row.json, BufferJSON.reviver);
    const isAppStateKey = type === "app-state-sync-key";
    return (isAppStateKey ? proto.Message.AppStateSyncKeyData.fromObject(value) : value) as Value;
  }

  write(changes: KeyChanges): void {
    this.#database.transaction(() => this.#apply(changes));
  }

  /** Null if it was decrypted and has since been erased, undefined if it never was. */
  plaintext(hash: string): Uint8Array | null | undefined {
    const sql = "SELECT bytes FROM whatsapp_plaintexts WHERE connection = ? AND hash = ?";
    return this.#database.get<{ bytes: Uint8Array | null }>(sql, this.#connection, hash)?.bytes;
  }

  erasePlaintext(hash: string): void {
    const sql = "UPDATE whatsapp_plaintexts SET bytes = NULL WHERE connection = ? AND hash = ?";
    this.#database.run(sql, this.#connection, hash);
  }

  /** Forgets a link that WhatsApp has ended. */
  retire(): void {
    this.#database.run("DELETE FROM whatsapp_keys WHERE connection = ?", this.#connection);
    this.#database.run("DELETE FROM whatsapp_plaintexts WHERE connection = ?", this.#connection);
  }

  prune(): void {
    const sql = "DELETE FROM whatsapp_plaintexts WHERE connection = ? AND at < ?";
    this.#database.run(sql, this.#connection, Date.now() - KEEP_PLAINTEXTS_MS);
  }

  #apply(changes: KeyChanges): void {
    for (const [type, entries = {}] of Object.entries(changes)) {
      for (const [id, value] of Object.entries(entries)) this.#put(type, id, value);
    }
  }

  #put(type: string, id: string, value: unknown): void {
    const connection = this.#connection;
    if (type === "plaintext") {
      const sql = "REPLACE INTO whatsapp_plaintexts VALUES (?, ?, ?, ?)";
      this.#database.run(sql, connection, id, value as Uint8Array, Date.now());
    } else if (value === null || value === undefined) {
      const sql = "DELETE FROM whatsapp_keys WHERE connection = ? AND type = ? AND id = ?";
      this.#database.run(sql, connection, type, id);
    } else {
      const json = JSON.stringify(value, BufferJSON.replacer);
      this.#database.run(
        "REPLACE INTO whatsapp_keys VALUES (?, ?, ?, ?)",
        connection,
        type,
        id,
        json,
      );
    }
  }
}
