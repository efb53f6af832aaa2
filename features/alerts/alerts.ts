import type { Alert } from "../../core/delivery.ts";
import { newId } from "../../core/ids.ts";
import { DAY } from "../../core/time/wait.ts";
import type { Chore, Chores, Courier } from "../chore.ts";
import { OWNER } from "../people/people.ts";
import type { Store } from "../store.ts";

interface Waiting {
  topic: string;
  id: string;
  due: number;
  chat: string | null;
  text: string;
}

interface Parts extends Courier {
  store: Store;
  scheduler: Chores;
  allowlist: Chore;
  homes: { of(person: string): string; onScreen(person: string): string };
  access: {
    wakingTime(chat: string | undefined, at: number): number;
  };
}

/** News that the assistant brings by itself: once, outside quiet hours, in a chat that works. */
export class Alerts implements Chore {
  constructor(private readonly parts: Parts) {}

  raise({ topic, text, oncePerMs, chat }: Alert): void {
    const { store, access, scheduler } = this.parts;
    const now = Date.now();
    store.run("DELETE FROM alerts WHERE again_at < ? AND text IS NULL", now);
    store.run(
      "INSERT OR IGNORE INTO alerts (topic, id, again_at, due, chat, text) VALUES (?, ?, ?, ?, ?, ?)",
      topic,
      newId(),
      now + oncePerMs,
      access.wakingTime(chat, now),
      chat,
      text,
    );
    scheduler.wake();
  }

  /** What one of the owner's chats could not send goes where nothing can refuse it. */
  bounce(from: { id: string; person: string | null }, key: string, text: string): void {
    if (from.person !== OWNER) return;
    const chat = this.parts.homes.onScreen(OWNER);
    if (chat !== from.id)
      this.raise({ topic: `bounce/${from.id}/${key}`, text, oncePerMs: DAY, chat });
  }

  due(): number | undefined {
    return this.#next()?.due;
  }

  async work(): Promise<void> {
    const { store, homes } = this.parts;
    const alert = this.#next();
    if (!alert) return;
    // The owner's number may be about to prove registered under another form.
    if (!alert.chat) await this.parts.scheduler.finish(this.parts.allowlist);
    const chat = alert.chat ?? homes.of(OWNER);
    store.run("UPDATE alerts SET chat = ? WHERE topic = ?", chat, alert.topic);
    await this.parts.deliver(chat, [
      { kind: "notice", key: `alert/${alert.id}`, text: alert.text },
    ]);
    store.run("UPDATE alerts SET text = NULL WHERE topic = ?", alert.topic);
  }

  #next(): Waiting | undefined {
    return this.parts.store.one("SELECT * FROM alerts WHERE text IS NOT NULL ORDER BY due LIMIT 1");
  }
}
