import type { Alert, NoticeEvent } from "../../core/delivery.ts";
import { newId } from "../../core/ids.ts";
import type { Chore, Chores } from "../chore.ts";
import type { Store } from "../store.ts";

interface Waiting {
  topic: string;
  id: string;
  chat: string | null;
  text: string;
}

interface Parts {
  store: Store;
  access: { ownersChat(): string };
  deliver(chat: string, notice: NoticeEvent): Promise<void>;
  scheduler: Chores;
}

/** Tells the owner what went wrong, once, in a chat that works. */
export class Alerts implements Chore {
  constructor(private readonly parts: Parts) {}

  raise({ topic, text, quietMs }: Alert): void {
    const { store } = this.parts;
    const now = Date.now();
    store.run("DELETE FROM alerts WHERE quiet_until < ? AND text IS NULL", now);
    const query = "INSERT OR IGNORE INTO alerts (topic, id, quiet_until, text) VALUES (?, ?, ?, ?)";
    store.run(query, topic, newId(), now + quietMs, text);
    this.parts.scheduler.wake();
  }

  due(): number | undefined {
    return this.#next() ? 0 : undefined;
  }

  async work(): Promise<void> {
    const { store } = this.parts;
    const alert = this.#next();
    if (!alert) return;
    const chat = alert.chat ?? this.parts.access.ownersChat();
    store.run("UPDATE alerts SET chat = ? WHERE topic = ?", chat, alert.topic);
    await this.parts.deliver(chat, { kind: "notice", key: `alert/${alert.id}`, text: alert.text });
    store.run("UPDATE alerts SET text = NULL WHERE topic = ?", alert.topic);
  }

  #next(): Waiting | undefined {
    return this.parts.store.one("SELECT * FROM alerts WHERE text IS NOT NULL LIMIT 1");
  }
}
