import type { ChatEvent } from "../core/delivery.ts";

/** Work that an object owes, derived from what it has stored, so that it survives any crash. */
export interface Chore {
  /** When there is next something to do, if ever. */
  due(): number | undefined;
  /** Does some of it. If this rejects, it is tried again after a pause. */
  work(): Promise<void>;
}

/** What runs an object's chores. */
export interface Chores {
  /** Call after any write that may have made work due, before the next await. */
  wake(): void;
  /** Tries one chore now, even if it has been failing, and resolves once it is done or fails. */
  finish(chore: Chore): Promise<void>;
}

/** How a workspace's chores reach its chats. No request to a workspace ever waits on a chat. */
export interface Courier {
  deliver(chat: string, events: ChatEvent[]): Promise<void>;
}
