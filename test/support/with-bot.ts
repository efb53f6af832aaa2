import assert from "node:assert";
import { startTelegram } from "../stand-ins/telegram.ts";
import type { TelegramChat, TelegramUser } from "../stand-ins/telegram/chats.ts";
import { createInstallation, type InstallationOptions } from "./installation.ts";
import { modelSeeds, startMarkModel } from "./marks.ts";
import { Tenant } from "./tenant.ts";

export type WithBot = Awaited<ReturnType<typeof startWithBot>>;

/** A running installation with a model and a connected Telegram bot, which knows its owner. */
export async function startWithBot(options: InstallationOptions & { hasWebhook?: boolean } = {}) {
  await using parts = new AsyncDisposableStack();
  const telegram = parts.adopt(await startTelegram(), (it) => it.close());
  const model = parts.adopt(await startMarkModel(), (it) => it.close());
  const owner = telegram.user({ name: "Olga" });
  const errand = parts.adopt(await createInstallation(options), (it) => it.remove());
  await errand.start({
    ...modelSeeds(model),
    TELEGRAM_API_ROOT: telegram.url,
    TELEGRAM_BOT_TOKEN: telegram.token,
    TELEGRAM_OWNER_ID: String(owner.id),
    ERRAND_PUBLIC_URL: options.hasWebhook ? errand.url : undefined,
  });
  const main = new Tenant(errand);
  const { id: connection } = await main.untilConnection("connected");

  async function allow<Chat extends TelegramChat>(chat: Chat) {
    await main.call("POST", "/api/people/allow", { connection, entries: String(chat.id) });
    return chat;
  }

  const started = parts.move();
  return {
    errand,
    main,
    connection,
    telegram,
    model,
    owner,
    allow,
    member: (name = "Ana") => allow(telegram.user({ name })),
    close: () => started.disposeAsync(),
  };
}

/** Writes to the bot in private, and resolves with the text of its next message there. */
export async function ask(user: TelegramUser, text: string) {
  user.send(text);
  return (await user.nextMessage()).text;
}

/** Writes to the bot as a stranger, and reads the one notice that the owner gets of it. */
export async function heldBack({ main, owner }: WithBot, stranger: TelegramUser, text: string) {
  stranger.send(text);
  await main.untilDecided("not-allowed", stranger.id);
  assert.match((await owner.nextMessage()).text, new RegExp(`/allow ${stranger.id}`));
}

export function textsIn({ messages }: TelegramChat) {
  return messages.map(({ text }) => text);
}
