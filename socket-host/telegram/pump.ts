import * as z from "zod";
import { ALLOWED_UPDATES } from "../../channels/telegram/wire.ts";
import type { LinkContext } from "../channel.ts";
import { Note } from "../note.ts";
import { DAY } from "../timings.ts";
import type { BotApi } from "./bot-api.ts";

interface InChat {
  chat?: { id?: number };
}

interface Update {
  update_id: number;
  message?: InChat;
  edited_message?: InChat;
  callback_query?: { message?: InChat; from?: { id?: number } };
}

const Updates = z.array(z.looseObject({ update_id: z.int() }));

/** Moves a bot's updates into the spool. Telegram forgets them only once they are on disk. */
export class Pump {
  readonly #context: LinkContext;
  readonly #unconfirmed: Note<{ bot: string; offset: number; at: number }>;

  constructor(context: LinkContext) {
    this.#context = context;
    this.#unconfirmed = new Note(context.database, context.connection, "telegram-offset");
  }

  async poll(api: BotApi, bot: string, timeout: number, signal: AbortSignal): Promise<void> {
    const params = { offset: this.#offsetFor(bot), timeout, allowed_updates: ALLOWED_UPDATES };
    const updates: Update[] = Updates.parse(await api.call("getUpdates", params, signal));
    signal.throwIfAborted();
    const last = updates.at(-1);
    if (!last) return this.#unconfirmed.clear();

    const { database, forwarder } = this.#context;
    database.durably(() => {
      for (const update of updates) forwarder.add(laneOf(update), update);
      this.#unconfirmed.set({ bot, offset: last.update_id + 1, at: Date.now() });
    });
  }

  /**
   * After a quiet week Telegram restarts its ids at random, and an old offset could then confirm
   * updates unseen. So it is sent only until Telegram has heard it, or has dropped those updates.
   */
  #offsetFor(bot: string): number | undefined {
    const stored = this.#unconfirmed.value;
    return stored?.bot === bot && Date.now() - stored.at < DAY ? stored.offset : undefined;
  }
}

function laneOf({ message, edited_message, callback_query }: Update): string {
  const chat = (message ?? edited_message ?? callback_query?.message)?.chat;
  return String(chat?.id ?? callback_query?.from?.id ?? "");
}
