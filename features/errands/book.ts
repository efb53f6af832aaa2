import type { Store } from "../store.ts";

export interface Errand {
  seq: number;
  connection: string;
  /** Where messages go. */
  address: string;
  /** As people write the number. */
  number: string;
  /** As the linked phone knows them. They may have chosen it themselves. */
  name: string | null;
  /** The start of the first message. */
  subject: string;
  /** The owner's chat from which it was last written to, where its news goes. */
  chat: string;
  /** What became of the latest message to them. */
  delivery: "queued" | "sent" | "failed" | "unknown";
  /** How many of their messages have come since then. */
  replies: number;
  active_at: number;
  closed_at: number | null;
}

/**
 * Something that waits to leave: an approved message for the outsider, or for the owner a reply or
 * news. Its text is erased once it has gone, and its key stays so that a repeat is known.
 */
export interface Letter {
  seq: number;
  errand: number;
  key: string;
  kind: "message" | "reply" | "news";
  text: string;
  /** When it was written, and when it is next tried. */
  at: number;
  due: number;
  /** How many attempts left with no verdict. */
  doubts: number;
}

type Changes = Partial<Pick<Errand, "chat" | "delivery" | "replies" | "active_at" | "closed_at">>;
type Opening = Pick<Errand, "connection" | "address" | "number" | "name" | "subject" | "chat">;

/** The tables of errands and their letters. */
export class Book {
  constructor(private readonly store: Store) {}

  get(seq: number): Errand | undefined {
    return this.store.one("SELECT * FROM errands WHERE seq = ?", seq);
  }

  /** The longest quiet first. */
  open(): Errand[] {
    return this.store.all("SELECT * FROM errands WHERE closed_at IS NULL ORDER BY active_at");
  }

  openWith(connection: string, addresses: string[]): Errand | undefined {
    return this.store.one(
      `SELECT errands.* FROM errand_addresses AS it JOIN errands ON seq = errand
       WHERE it.address IN (SELECT value FROM json_each(?)) AND connection = ? LIMIT 1`,
      JSON.stringify(addresses),
      connection,
    );
  }

  /** Of open errands. */
  addressesOn(connection: string): string[] {
    const query = `SELECT it.address FROM errand_addresses AS it JOIN errands ON seq = errand
      WHERE connection = ? ORDER BY 1`;
    return this.store.all<Errand>(query, connection).map(({ address }) => address);
  }

  addressesOf(seq: number): string[] {
    const query = "SELECT address FROM errand_addresses WHERE errand = ?";
    return this.store.all<Errand>(query, seq).map(({ address }) => address);
  }

  /** Newest first. */
  list(before: number | undefined, limit: number): Errand[] {
    const query = "SELECT * FROM errands WHERE seq < ? ORDER BY seq DESC LIMIT ?";
    return this.store.all(query, before ?? Number.MAX_SAFE_INTEGER, limit);
  }

  add({ connection, address, number, name, subject, chat }: Opening): Errand {
    return this.store.one(
      `INSERT INTO errands (connection, address, number, name, subject, chat, active_at)
       VALUES (?, ?, ?, ?, ?, ?, ?) RETURNING *`,
      connection,
      address,
      number,
      name,
      subject,
      chat,
      Date.now(),
    ) as Errand;
  }

  /** Notes further forms of the outsider's address. */
  learn(seq: number, addresses: string[]): void {
    const query = "INSERT OR IGNORE INTO errand_addresses SELECT value, ? FROM json_each(?)";
    this.store.run(query, seq, JSON.stringify(addresses));
  }

  update(seq: number, changes: Changes): void {
    const columns = Object.keys(changes).map((column) => `${column} = ?`);
    const query = `UPDATE errands SET ${columns.join(", ")} WHERE seq = ?`;
    this.store.run(query, ...Object.values(changes), seq);
  }

  /** A message that has not left falls due, to be given up. */
  close(seq: number): void {
    this.update(seq, { closed_at: Date.now() });
    this.store.run("DELETE FROM errand_addresses WHERE errand = ?", seq);
    this.store.run("UPDATE errand_letters SET due = 0 WHERE errand = ? AND due NOT NULL", seq);
  }

  firstClosedAt(): number | undefined {
    const query = "SELECT min(closed_at) AS at FROM errands";
    return this.store.one<{ at: number | null }>(query)?.at ?? undefined;
  }

  dropClosedUpTo(cutoff: number): void {
    this.store.run("DELETE FROM errands WHERE closed_at <= ?", cutoff);
  }

  errandOfLetter(key: string): Errand | undefined {
    const query = `SELECT errands.* FROM errand_letters JOIN errands ON errands.seq = errand
      WHERE key = ?`;
    return this.store.one(query, key);
  }

  countLetters(errand: number, kind: Letter["kind"]): number {
    const query = "SELECT count(*) AS count FROM errand_letters WHERE errand = ? AND kind = ?";
    return this.store.one<{ count: number }>(query, errand, kind)?.count ?? 0;
  }

  post({ errand, key, kind, text, at }: Omit<Letter, "seq" | "due" | "doubts">): void {
    const query = `INSERT OR IGNORE INTO errand_letters (errand, key, kind, text, at, due)
      VALUES (?, ?, ?, ?, ?, 0)`;
    this.store.run(query, errand, key, kind, text, at);
  }

  /** Each errand's messages leave in order. */
  nextForOutsider(): Letter | undefined {
    return this.store.one(
      `SELECT * FROM errand_letters WHERE seq IN (
         SELECT min(seq) FROM errand_letters WHERE due NOT NULL AND kind = 'message' GROUP BY errand
       ) ORDER BY due LIMIT 1`,
    );
  }

  nextForOwner(): Letter | undefined {
    return this.store.one(
      "SELECT * FROM errand_letters WHERE due NOT NULL AND kind <> 'message' ORDER BY seq LIMIT 1",
    );
  }

  postpone(seq: number, due: number, doubts: number): void {
    this.store.run("UPDATE errand_letters SET due = ?, doubts = ? WHERE seq = ?", due, doubts, seq);
  }

  finish(seq: number): void {
    this.store.run("UPDATE errand_letters SET due = NULL, text = '' WHERE seq = ?", seq);
  }
}
