import type { Database } from "./database.ts";

/** One small value that a connection keeps across restarts. */
export class Note<Value> {
  readonly #database: Database;
  readonly #key: [connection: string, name: string];
  #value: Value | undefined;

  constructor(database: Database, connection: string, name: string) {
    this.#database = database;
    this.#key = [connection, name];
    const sql = "SELECT json FROM notes WHERE connection = ? AND name = ?";
    const row = database.get<{ json: string }>(sql, ...this.#key);
    this.#value = row && JSON.parse(row.json);
  }

  get value(): Value | undefined {
    return this.#value;
  }

  set(value: Value): void {
    this.#database.run("REPLACE INTO notes VALUES (?, ?, ?)", ...this.#key, JSON.stringify(value));
    this.#value = value;
  }

  clear(): void {
    if (this.#value === undefined) return;
    this.#database.run("DELETE FROM notes WHERE connection = ? AND name = ?", ...this.#key);
    this.#value = undefined;
  }
}
