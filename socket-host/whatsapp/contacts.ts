import type { Contact } from "@whiskeysockets/baileys";
import { MAX_CONTACTS, type WhatsAppContacts } from "../../channels/whatsapp/wire.ts";
import type { LinkContext } from "../channel.ts";
import type { Database } from "../database.ts";
import { type Addresses, isGroup, isLid, plainJid } from "./addresses.ts";

const MAX_NAME_LENGTH = 200;
/** Letters whose mark Unicode does not separate from them. */
const PLAIN_LETTERS: Record<string, string> = { Ø: "O", Ł: "L", Đ: "D", Æ: "AE", Œ: "OE" };

export interface Named {
  jid: string;
  /** The name in the phone's address book, or a group's subject. */
  saved: string | null;
  /** What the person calls themselves. */
  own: string | null;
}

/** The names that the phone has for people. They leave the host only as the answer to a search. */
export class Contacts {
  readonly #database: Database;
  readonly #connection: string;
  readonly #addresses: Addresses;

  constructor({ database, connection }: LinkContext, addresses: Addresses) {
    this.#database = database;
    this.#connection = connection;
    this.#addresses = addresses;
  }

  /** A chat's name in the history may be older than the address book's, so it only fills a gap. */
  note(contacts: Partial<Contact>[], source: "history" | "live"): void {
    const saved =
      source === "live" ? "coalesce(excluded.saved, saved)" : "coalesce(saved, excluded.saved)";
    const sql = `INSERT INTO whatsapp_contacts VALUES (?, ?, ?, ?)
      ON CONFLICT DO UPDATE SET saved = ${saved}, own = coalesce(excluded.own, own)
      WHERE saved IS NOT ${saved} OR own IS NOT coalesce(excluded.own, own)`;
    this.#database.transaction(() => {
      for (const { id, phoneNumber, name, notify, verifiedName } of contacts) {
        const jid = plainJid(phoneNumber) ?? plainJid(id);
        const names = [name, verifiedName || notify].map(
          (it) => it?.trim().slice(0, MAX_NAME_LENGTH) || null,
        );
        if (!jid || isGroup(jid) || !names.some(Boolean)) continue;
        this.#database.run(sql, this.#connection, jid, ...names);
      }
    });
  }

  /** Whole names come first, then saved ones and groups, then those that start with the query. */
  search(query: string, groups: Named[]): WhatsAppContacts {
    const wanted = fold(query);
    if (!wanted) return [];
    const sql = "SELECT jid, saved, own FROM whatsapp_contacts WHERE connection = ?";
    const matches = [...groups, ...this.#database.all<Named>(sql, this.#connection)]
      .flatMap((named) => {
        const name = [named.saved, named.own].map(fold).find((it) => it.includes(wanted));
        if (name === undefined || this.#addresses.isSelf(named.jid)) return [];
        const rank = (name === wanted ? 0 : 4) + (named.saved ? 0 : 2);
        return [{ jid: named.jid, named, name, rank: rank + (name.startsWith(wanted) ? 0 : 1) }];
      })
      .sort((one, other) => one.rank - other.rank || (one.name < other.name ? -1 : 1));

    const found = new Map<string, WhatsAppContacts[number]>();
    for (const { jid, named } of matches) {
      if (found.size === MAX_CONTACTS) break;
      const party = this.#addresses.party(jid);
      const address = party.find((it) => !isLid(it)) ?? jid;
      const name = named.saved ?? this.#savedName(party) ?? named.own ?? "";
      if (!found.has(address)) found.set(address, { jid: address, name });
    }
    return [...found.values()];
  }

  #savedName(party: string[]): string | undefined {
    return this.#database.get<{ saved: string }>(
      `SELECT saved FROM whatsapp_contacts
       WHERE connection = ? AND jid IN (SELECT value FROM json_each(?)) AND saved IS NOT NULL`,
      this.#connection,
      JSON.stringify(party),
    )?.saved;
  }
}

/** Without case, accents or doubled spaces. */
function fold(name: string | null): string {
  const bare = (name ?? "").normalize("NFKD").replace(/[\p{Mn}\p{Cf}]/gu, "");
  return bare
    .toUpperCase()
    .replace(/[ØŁĐÆŒ]/g, (letter) => PLAIN_LETTERS[letter] ?? letter)
    .replace(/\s+/g, " ")
    .trim();
}
