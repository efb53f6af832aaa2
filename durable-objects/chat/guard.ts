import type { CommandEvent, MessageEvent } from "../../core/delivery.ts";
import { hasRole } from "../../core/policy/actor.ts";
import { CALM, type LoopWatch, watchArrival } from "../../core/policy/loop-guard.ts";
import { DAY, HOUR } from "../../core/time/wait.ts";
import type { Store } from "../../features/store.ts";
import type { Reports } from "./reports.ts";

const PAUSE_MS = HOUR;

interface GuardState extends LoopWatch {
  /** Who is not being answered, and until when. */
  paused?: Record<string, number>;
}

/** Stops answering a sender that turns out to be another bot. */
export class Guard {
  constructor(
    private readonly store: Store,
    private readonly reports: Reports,
    private readonly chat: string,
  ) {}

  /** No turn may start before this. */
  get heldUntil(): number {
    return this.#state.heldUntil ?? 0;
  }

  noteReply(): void {
    this.store.kv.put("guard", { ...this.#state, repliedAt: Date.now() });
  }

  clear(): void {
    this.store.kv.delete("guard");
  }

  /** False if the event must go unanswered. */
  allows(event: MessageEvent | CommandEvent): boolean {
    const { speaker } = event;
    const now = Date.now();
    if (event.kind === "command" && speaker.role && hasRole(speaker.role, "admin")) {
      this.clear();
      return true;
    }
    const { paused = {}, ...watch } = this.#state;
    if ((paused[speaker.id] ?? 0) > now) return false;

    const typed = event.kind === "message" ? event.text : `/${event.name} ${event.rest}`;
    const text =
      event.kind === "message" && (event.isShared || event.isOutside) ? undefined : typed;
    const next = watchArrival(watch, {
      text,
      now,
      isOwner: speaker.role === "owner",
      isCommand: event.kind === "command",
    });
    if (!next.isLooping) {
      if (next !== watch) this.store.kv.put("guard", { ...next, paused });
      return true;
    }

    const stillPaused = Object.entries(paused).filter(([, until]) => until > now);
    stillPaused.push([speaker.id, now + PAUSE_MS]);
    this.store.kv.put("guard", { ...CALM, paused: Object.fromEntries(stillPaused) });
    const news =
      "I have stopped answering in the chat with {chat} for an hour, because something there " +
      "replies to me like a bot. To lift the pause, send /resume and its name.";
    this.reports.alert(`loop/${this.chat}`, news, DAY);
    return false;
  }

  get #state(): GuardState {
    return this.store.kv.get<GuardState>("guard") ?? CALM;
  }
}
