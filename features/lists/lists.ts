import { RpcTarget } from "cloudflare:workers";
import type { Actor } from "../../core/policy/actor.ts";
import { Refusal } from "../../core/refusal.ts";
import { fold } from "../../core/text/words.ts";
import type { Store } from "../store.ts";

const MAX_ITEMS_PER_CHAT = 2000;

export interface ListChange {
  add?: string[];
  remove?: string[];
  clear?: boolean;
}

export interface ListView {
  name: string;
  items: string[];
  /** What was to be removed and was not on it. */
  absent: string[];
}

/** A chat's named lists. Each is a set, so making a change twice is the same as once. */
export class Lists extends RpcTarget {
  constructor(private readonly store: Store) {
    super();
  }

  names({ chat, agent }: Actor): { name: string; items: number }[] {
    const query =
      "SELECT name, count(*) AS items FROM list_items WHERE chat = ? AND agent = ? GROUP BY name";
    return this.store.all(query, chat, agent?.id);
  }

  change(actor: Actor, typedName: string, { add = [], remove = [], clear }: ListChange): ListView {
    const { store } = this;
    const name = fold(typedName).replace(/\s+list$/, "");
    const list = [actor.chat, actor.agent?.id, name];
    const where = "chat = ? AND agent = ? AND name = ?";
    return store.atomically(() => {
      if (clear) store.run(`DELETE FROM list_items WHERE ${where}`, ...list);
      const removal = `DELETE FROM list_items WHERE ${where} AND folded = ? RETURNING seq`;
      const absent = remove.filter((item) => !store.one(removal, ...list, fold(item)));
      for (const item of add) {
        const query =
          "INSERT OR IGNORE INTO list_items (chat, agent, name, folded, text) VALUES (?, ?, ?, ?, ?)";
        store.run(query, ...list, fold(item), item);
      }
      if (this.names(actor).reduce((sum, { items }) => sum + items, 0) > MAX_ITEMS_PER_CHAT) {
        throw new Refusal("too_large", `A chat's lists hold ${MAX_ITEMS_PER_CHAT} items at most.`);
      }
      const rows = store.all<{ text: string }>(
        `SELECT text FROM list_items WHERE ${where} ORDER BY seq`,
        ...list,
      );
      return { name, items: rows.map(({ text }) => text), absent };
    });
  }
}
