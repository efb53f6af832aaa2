import { earliest, MINUTE } from "../../core/time/wait.ts";
import type { Connections } from "../connections/connections.ts";
import type { Store } from "../store.ts";

export const LOOK_UPS_AT_ONCE = 20;
const PAUSE_MS = MINUTE;

/** For each connection with a queue: when its next batch may go, and how many it has ever had. */
type Queues = Record<string, { due: number; batches: number }>;

/**
 * The addresses of long lists that wait to be looked up. WhatsApp restricts accounts that ask after
 * many numbers quickly, so they go one batch a minute, and no message waits for them.
 */
export class SlowLookUps {
  constructor(
    private readonly store: Store,
    private readonly connections: Connections,
  ) {}

  add(connection: string, addresses: string[]): void {
    const { kv } = this.store;
    const waiting = new Set(this.#batches(connection).flatMap(([, batch]) => batch));
    const fresh = [...new Set(addresses)].filter((address) => !waiting.has(address));
    if (fresh.length === 0) return;
    const queue = this.#queues[connection] ?? { due: 0, batches: 0 };
    for (let start = 0; start < fresh.length; start += LOOK_UPS_AT_ONCE) {
      const key = prefixOf(connection) + String(queue.batches++).padStart(9, "0");
      kv.put(key, fresh.slice(start, start + LOOK_UPS_AT_ONCE));
    }
    kv.put("lookUps", { ...this.#queues, [connection]: queue });
  }

  due(): number | undefined {
    return earliest(Object.keys(this.#queues).map((id) => this.#dueOf(id)));
  }

  /** A batch that fails is tried again after the same pause. */
  async work(lookUp: (connection: string, addresses: string[]) => Promise<void>): Promise<void> {
    const { kv } = this.store;
    const isDue = (id: string): boolean => (this.#dueOf(id) ?? Infinity) <= Date.now();
    const id = Object.keys(this.#queues).find(isDue) ?? "";
    const { [id]: queue, ...others } = this.#queues;
    if (!queue) return;
    const [batch] = this.connections.find(id) ? this.#batches(id, 1) : [];
    if (!batch) {
      for (const [key] of this.#batches(id)) kv.delete(key);
      return kv.put("lookUps", others);
    }
    kv.put("lookUps", { ...others, [id]: { ...queue, due: Date.now() + PAUSE_MS } });
    await lookUp(id, batch[1]);
    kv.delete(batch[0]);
  }

  get #queues(): Queues {
    return this.store.kv.get("lookUps") ?? {};
  }

  /** A removed connection's queue is due at once, to be erased. */
  #dueOf(id: string): number | undefined {
    const connection = this.connections.find(id);
    if (!connection) return 0;
    return connection.state === "connected" ? this.#queues[id]?.due : undefined;
  }

  #batches(connection: string, limit?: number): [string, string[]][] {
    return [...this.store.kv.list<string[]>({ prefix: prefixOf(connection), limit })];
  }
}

function prefixOf(connection: string): string {
  return `lookUp/${connection}/`;
}
