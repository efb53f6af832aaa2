import type { Admitted } from "../../core/delivery.ts";
import type { Page, PageQuery } from "../../core/page.ts";
import type { Remote } from "../../core/remote.ts";
import type { Live } from "../live/live.ts";
import type { Allowlist } from "../people/allowlist.ts";
import type { Archive } from "../search/actions.ts";
import type { Chats } from "./chats.ts";
import type { Finder } from "./finder.ts";
import type { Homes } from "./homes.ts";
import type { Readers } from "./readers.ts";
import type { Steering } from "./steering.ts";

/** One message as the people in its chat saw it. */
export interface ShownMessage {
  seq: number;
  at: number;
  from: "person" | "assistant" | "human";
  name: string | null;
  text: string;
  state: string | null;
}

export interface Messages extends Page<ShownMessage> {
  /** Whether a reply is on its way. */
  busy: boolean;
}

/** What the actions on chats can use. */
export interface ChatServices {
  workspace: Remote<{
    chats: Chats;
    finder: Finder;
    homes: Homes;
    readers: Readers;
    steering: Steering;
    allowlist: Allowlist;
    live: Live;
  }>;
  chatAt: (
    id: string,
  ) => Remote<{ archive: Archive; messages(page: PageQuery, isWatched?: boolean): Messages }>;
  hand: (admitted: Admitted) => Promise<void>;
  /** Writes to the assistant as the actor, on a built-in channel. */
  writeIn(channel: string, message: { id: string; text: string; person: string }): Promise<void>;
}
