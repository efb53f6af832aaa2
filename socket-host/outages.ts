import type { LinkStatus } from "../core/wire/host.ts";
import type { Database } from "./database.ts";
import { Note } from "./note.ts";

const MAX_OUTAGES = 20;
const BLIP_MS = 60_000;

interface History {
  outages: LinkStatus["outages"];
  /** Set while messages arrive only thanks to this process. */
  upSince?: number;
  downSince?: number;
}

/** The periods in which a connection that once worked could not receive. */
export class Outages {
  readonly #history: Note<History>;

  /** `lastAliveAt` is the previous process's last sign of life. */
  constructor(database: Database, connection: string, lastAliveAt: number) {
    this.#history = new Note(database, connection, "outages");
    const upSince = this.#history.value?.upSince;
    if (upSince)
      this.#history.set({ outages: this.list, downSince: Math.max(upSince, lastAliveAt) });
  }

  get list(): LinkStatus["outages"] {
    return this.#history.value?.outages ?? [];
  }

  markUp(needsHost: boolean): void {
    const now = Date.now();
    const from = this.#history.value?.downSince;
    const outages = from ? [...this.list, { from, to: now }] : this.list;
    if (outages.length > MAX_OUTAGES) {
      // A run of blips must not push out the outage that someone is looking for.
      const blip = outages.slice(0, -1).findIndex((outage) => outage.to - outage.from < BLIP_MS);
      outages.splice(Math.max(blip, 0), 1);
    }
    this.#history.set({ outages, upSince: needsHost ? now : undefined });
  }

  markDown(): void {
    if (!this.#history.value?.upSince) return;
    this.#history.set({ outages: this.list, downSince: Date.now() });
  }
}
