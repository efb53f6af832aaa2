import { newId } from "../../core/ids.ts";
import type { Store } from "../store.ts";

export interface ChatRecord {
  seq: number;
  id: string;
  connection: string;
  /** "self" is a linked account's chat with itself. */
  kind: "person" | "group" | "self";
  /** Where replies go: the address that it last wrote from. */
  address: string;
  /** The other party of a private chat. */
  person: string | null;
  /** The chat that a topic is in. */
  parent: string | null;
  title: string | null;
  /** Its binding. Null means its parent's, or else the personal assistant. */
  agent: string | null;
  allowed: number;
}

export type NewChat = Pick<ChatRecord, "connection" | "kind"> &
  Partial<Pick<ChatRecord, "person" | "parent" | "title">>;

interface Alias {
  address: string;
  chat: string;
  former: string | null;
  movedAt: number | null;
}

/** Which chat each address belongs to. */
export class Directory {
  constructor(private readonly store: Store) {}

  get(id: string | null | undefined): ChatRecord | undefined {
    return id ? this.store.one("SELECT * FROM chats WHERE id = ?", id) : undefined;
  }

  /** Finds the chat for an event dated `at`, and learns that all the addresses are that chat's. */
  find(connection: string, addresses: string[], at = Date.now()): ChatRecord | undefined {
    const aliases = addresses.flatMap((address) =>
      this.store.all<Alias>(
        `SELECT address, chat, former, moved_at AS movedAt FROM aliases
         WHERE connection = ? AND address = ?`,
        connection,
        address,
      ),
    );
    const chats = [...new Set(aliases.map(({ chat }) => chat))].flatMap((id) => this.get(id) ?? []);
    const [oldest, ...newer] = chats.toSorted((one, other) => one.seq - other.seq);
    if (!oldest) return undefined;
    if (aliases.every(({ movedAt }) => movedAt !== null && at <= movedAt)) {
      return this.get(aliases[0]?.former);
    }

    if (aliases.length < addresses.length) this.#alias(connection, addresses, oldest.id);
    for (const { id, allowed } of newer) {
      const move = "UPDATE aliases SET chat = ?, former = chat, moved_at = ? WHERE chat = ?";
      this.store.run(move, oldest.id, at, id);
      this.store.run("UPDATE chats SET allowed = max(allowed, ?) WHERE id = ?", allowed, oldest.id);
    }
    return newer.length > 0 ? this.get(oldest.id) : oldest;
  }

  add(addresses: string[], { connection, kind, person, parent, title }: NewChat): ChatRecord {
    const chat = this.store.one<ChatRecord>(
      `INSERT INTO chats (id, connection, kind, address, person, parent, title)
       VALUES (?, ?, ?, ?, ?, ?, ?) RETURNING *`,
      newId(),
      connection,
      kind,
      addresses[0],
      person,
      parent,
      title,
    ) as ChatRecord;
    this.#alias(connection, addresses, chat.id);
    return chat;
  }

  ensure(addresses: string[], chat: NewChat): ChatRecord {
    return this.find(chat.connection, addresses) ?? this.add(addresses, chat);
  }

  /** Keeps a chat's details as its latest event gives them. */
  refresh(chat: ChatRecord, latest: Pick<ChatRecord, "address" | "title" | "person">): void {
    const { address, person } = latest;
    const title = latest.title ?? chat.title;
    if (address === chat.address && title === chat.title && person === chat.person) return;
    const query = "UPDATE chats SET address = ?, title = ?, person = ? WHERE id = ?";
    this.store.run(query, address, title, person, chat.id);
  }

  setAllowed(connection: string, address: string, isAllowed: boolean): void {
    const { id } = this.ensure([address], { connection, kind: "group" });
    this.store.run("UPDATE chats SET allowed = ? WHERE id = ?", isAllowed, id);
  }

  /** A repeat of the event changes nothing. */
  noteJoin(chat: string, person: string, heard: number, event: { key: string; at: number }): void {
    const query = `INSERT INTO joins VALUES (?1, ?2, ?3, ?4, ?5)
      ON CONFLICT DO UPDATE SET heard = ?3, event = ?4, at = ?5 WHERE event <> ?4`;
    this.store.run(query, chat, person, heard, event.key, event.at);
  }

  /** When the first join that is dated later than `at` was heard. */
  firstJoinAfter({ id, parent }: ChatRecord, at: number): number | undefined {
    const query = "SELECT min(heard) AS heard FROM joins WHERE chat = ? AND at > ?";
    return this.store.one<{ heard: number | null }>(query, parent ?? id, at)?.heard ?? undefined;
  }

  joinedAt({ id, parent }: ChatRecord, person: string): number | undefined {
    const query = "SELECT heard FROM joins WHERE chat = ? AND person = ?";
    return this.store.one<{ heard: number }>(query, parent ?? id, person)?.heard;
  }

  after(seq: number, limit: number): ChatRecord[] {
    return this.store.all("SELECT * FROM chats WHERE seq > ? ORDER BY seq LIMIT ?", seq, limit);
  }

  /** Someone's private chats, oldest first. */
  of(person: string): ChatRecord[] {
    return this.store.all("SELECT * FROM chats WHERE person = ? ORDER BY seq", person);
  }

  #alias(connection: string, addresses: string[], chat: string): void {
    const query = "INSERT OR IGNORE INTO aliases (connection, address, chat) VALUES (?, ?, ?)";
    for (const address of addresses) this.store.run(query, connection, address, chat);
  }
}
