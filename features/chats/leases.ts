import { RpcTarget } from "cloudflare:workers";
import { API } from "../../channels/api/index.ts";
import { Refusal } from "../../core/refusal.ts";
import { MINUTE } from "../../core/time/wait.ts";
import type { Store } from "../store.ts";
import type { Directory } from "./directory.ts";

const MAX_AT_ONCE = 32;
export const LEASE_MS = 10 * MINUTE;

/** Lends each request to `/v1` a chat. Two that shared one would be answered as one. */
export class Leases extends RpcTarget {
  constructor(private readonly parts: { store: Store; directory: Directory }) {
    super();
  }

  take(person: string): { chat: string; address: string } {
    const { store, directory } = this.parts;
    for (let slot = 0; slot < MAX_AT_ONCE; slot++) {
      const address = `${person}/${slot}`;
      if ((store.kv.get<number>(`lease/${address}`) ?? 0) > Date.now()) continue;
      store.kv.put(`lease/${address}`, Date.now() + LEASE_MS);
      const { id } = directory.ensure([address], { connection: API, kind: "person", person });
      return { chat: id, address };
    }
    throw new Refusal("too_many", `At most ${MAX_AT_ONCE} of your requests can run at once.`);
  }

  release(address: string): void {
    this.parts.store.kv.delete(`lease/${address}`);
  }
}
