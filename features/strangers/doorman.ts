import { literal } from "../../core/reply/literal.ts";
import { DAY } from "../../core/time/wait.ts";
import type { Alerts } from "../alerts/alerts.ts";
import type { Access } from "../chats/access.ts";
import type { ChatRecord, Directory } from "../chats/directory.ts";
import type { Chore, Chores, Courier } from "../chore.ts";
import type { People } from "../people/people.ts";
import type { Store } from "../store.ts";

const HELD_MS = 7 * DAY;
const MAX_WAITING_CHATS = 1000;
const NAMED_PER_DAY = 10;
const EXCERPT_LENGTH = 300;

interface Parts extends Courier {
  store: Store;
  scheduler: Chores;
  people: People;
  directory: Directory;
  access: Access;
  alerts: Alerts;
}

/** Strangers who write to a bot: the owner hears of each once, and their messages wait a week. */
export class Doorman implements Chore {
  constructor(private readonly parts: Parts) {}

  /** False once so many are waiting that a further one is only logged. */
  hasRoom(chat: ChatRecord | undefined): boolean {
    const query = "SELECT 1 FROM chats WHERE held_at IS NOT NULL LIMIT 1 OFFSET ?";
    return Boolean(chat?.held_at) || !this.parts.store.one(query, MAX_WAITING_CHATS - 1);
  }

  /** `entry` is what `/allow` takes for them. */
  hold(chat: ChatRecord, entry: string, text: string): void {
    const { store, directory, alerts, access, scheduler } = this.parts;
    if (chat.held_at) return;
    const now = Date.now();
    directory.update(chat.id, { held_at: now, announced_at: chat.announced_at ?? now });
    scheduler.wake();
    if (chat.announced_at) return;

    const today = "SELECT 1 FROM chats WHERE held_at > ? LIMIT 1 OFFSET ?";
    if (store.one(today, now - DAY, NAMED_PER_DAY)) {
      const news =
        "More people who are not allowed are writing. The dashboard lists them under People.";
      return alerts.raise({ topic: "strangers", text: news, oncePerMs: DAY });
    }
    const excerpt = text.replace(/\s+/g, " ").slice(0, EXCERPT_LENGTH).toWellFormed();
    const news = [
      literal(`${access.nameOf(chat.id)} wrote, and is not allowed, so I have not answered:`),
      `> ${literal(excerpt)}`,
      literal(`/allow ${entry} has me answer it. /block ${entry} discards it.`),
    ];
    alerts.raise({ topic: `stranger/${chat.id}`, text: news.join("\n\n"), oncePerMs: DAY });
  }

  due(): number | undefined {
    if (this.parts.store.kv.get("heldUnsure")) return 0;
    const query = "SELECT held_at FROM chats WHERE held_at IS NOT NULL ORDER BY held_at LIMIT 1";
    const oldest = this.parts.store.one<{ held_at: number }>(query);
    return oldest && oldest.held_at + HELD_MS;
  }

  /** Call when someone's standing or a policy has changed. */
  review(): void {
    const { store } = this.parts;
    if (store.one("SELECT 1 FROM chats WHERE held_at IS NOT NULL LIMIT 1"))
      store.kv.put("heldUnsure", true);
  }

  /** Lets one chat's messages through, or discards them. */
  async work(): Promise<void> {
    const { store, access, people, directory } = this.parts;
    for (const { id, person, held_at } of store.all<ChatRecord>(
      "SELECT * FROM chats WHERE held_at IS NOT NULL",
    )) {
      const isAllowed = access.clear(id, person ?? "").actor !== undefined;
      const isOver =
        people.get(person ?? "")?.standing === "blocked" || (held_at ?? 0) + HELD_MS <= Date.now();
      if (!isAllowed && !isOver) continue;
      await this.parts.deliver(id, [{ kind: "release", key: `release/${held_at}`, isAllowed }]);
      return directory.update(id, { held_at: null });
    }
    store.kv.delete("heldUnsure");
  }
}
