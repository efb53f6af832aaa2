import { Refusal } from "../core/refusal.ts";

type Parameter = string | number | boolean | null | undefined;

/** One Durable Object's database. Writes with no I/O between them become durable together. */
export class Store {
  readonly kv: SyncKvStorage;
  /** Called after each write. */
  onWrite: () => void = () => {};
  readonly #storage: DurableObjectStorage;

  constructor(storage: DurableObjectStorage, migrations: string[]) {
    this.#storage = storage;
    const { kv } = storage;
    this.kv = {
      get: kv.get.bind(kv),
      list: kv.list.bind(kv),
      put: (key, value) => this.#wrote(kv.put(key, value)),
      delete: (key) => kv.delete(key) && this.#wrote(true),
    };
    const format = this.kv.get<number>("format") ?? 0;
    refuseNewerFormat(format, migrations);
    if (format === migrations.length) return;
    this.atomically(() => {
      for (const migration of migrations.slice(format)) storage.sql.exec(migration);
      this.kv.put("format", migrations.length);
    });
  }

  all<Row>(query: string, ...parameters: Parameter[]): Row[] {
    const bound = parameters.map((value) =>
      typeof value === "boolean" ? +value : (value ?? null),
    );
    const cursor = this.#storage.sql.exec(query, ...bound);
    const rows = cursor.toArray() as Row[];
    return cursor.rowsWritten > 0 ? this.#wrote(rows) : rows;
  }

  one<Row>(query: string, ...parameters: Parameter[]): Row | undefined {
    return this.all<Row>(query, ...parameters)[0];
  }

  run(query: string, ...parameters: Parameter[]): void {
    this.all(query, ...parameters);
  }

  atomically<Result>(work: () => Result): Result {
    return this.#storage.transactionSync(work);
  }

  #wrote<Result>(result: Result): Result {
    this.onWrite();
    return result;
  }
}

export function refuseNewerFormat(format: number, migrations: string[]): void {
  if (format <= migrations.length) return;
  throw new Refusal("unavailable", "This data was written by a newer Errand. Upgrade to open it.");
}
