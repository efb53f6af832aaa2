import type { Chat, InlineKeyboardButton, Message, MessageEntity, User } from "@grammyjs/types";
import { Feed } from "../feed.ts";
import type { Bot } from "./bot.ts";

/** What the bot sent. `text` is what the reader sees, and `source` what the bot submitted. */
export type BotMessage = Message & { text: string; source: string; upload?: Buffer };

/** Text, or the fields of another kind of message: `{ location }`, `{ contact }`, `{ photo }`. */
export type Content = string | Partial<Message>;

export interface SendOptions {
  replyTo?: Message;
  /** A user, or the name of one who hides their account. */
  forwardedFrom?: TelegramUser | string;
  /** From `group.createTopic`. */
  topic?: number;
}

export function now(): number {
  return Math.floor(Date.now() / 1000);
}

export class TelegramChat {
  chat: Chat;
  /** Every message in the chat, whoever wrote it. */
  readonly history = new Map<number, Message>();
  readonly topics = new Set<number>();
  /** The bot's `sendChatAction` calls. */
  readonly actions: string[] = [];
  /** Why the bot may not write here, if it may not. */
  forbidden: string | undefined;
  readonly fromBot: Feed<BotMessage>;
  protected readonly bot: Bot;

  constructor(bot: Bot, chat: Chat) {
    this.bot = bot;
    this.chat = chat;
    this.fromBot = new Feed(`message from the bot in chat ${chat.id}`);
    bot.chats.set(chat.id, this);
  }

  get id(): number {
    return this.chat.id;
  }

  /** All that the bot has sent here. */
  get messages(): BotMessage[] {
    return this.fromBot.items;
  }

  nextMessage(timeoutMs?: number): Promise<BotMessage> {
    return this.fromBot.next(timeoutMs);
  }

  /** Adds a message to the history, and tells nobody. */
  record(from: User, fields: Partial<Message>, { replyTo, topic }: SendOptions = {}): Message {
    // In a topic, a message that quotes nothing replies to the one that opened the topic.
    const quoted = this.history.get(replyTo?.message_id ?? topic ?? 0);
    const inTopic = topic ?? (quoted?.is_topic_message ? quoted.message_thread_id : undefined);
    const isThreaded = quoted && this.chat.type === "supergroup";
    const message = {
      message_id: this.history.size + 1,
      date: now(),
      chat: this.chat,
      from,
      ...(quoted && { reply_to_message: { ...quoted, reply_to_message: undefined } }),
      ...(isThreaded && { message_thread_id: quoted.message_thread_id ?? quoted.message_id }),
      ...(inTopic && { message_thread_id: inTopic, is_topic_message: true }),
      ...fields,
    } as Message;
    this.history.set(message.message_id, message);
    return message;
  }

  /** Has its author change a message's text. */
  edit(message: Message, text: string): void {
    const stored = this.history.get(message.message_id)!;
    Object.assign(stored, { text, entities: findEntities(text), edit_date: now() });
    this.bot.updates.add({ edited_message: stored });
  }

  protected compose(from: TelegramUser, content: Content, options: SendOptions): Message {
    const { forwardedFrom: origin } = options;
    const fields =
      typeof content === "string" ? { text: content, entities: findEntities(content) } : content;
    const forward = origin && {
      forward_origin:
        typeof origin === "string"
          ? { type: "hidden_user", sender_user_name: origin, date: now() }
          : { type: "user", sender_user: origin.user, date: now() },
    };
    return this.record(from.user, { ...fields, ...forward } as Partial<Message>, options);
  }
}

/** A person, and their private chat with the bot. */
export class TelegramUser extends TelegramChat {
  readonly user: User;

  constructor(bot: Bot, user: User) {
    const { id, first_name, username } = user;
    super(bot, { id, type: "private", first_name, ...(username && { username }) });
    this.user = user;
    this.forbidden = "bot can't initiate conversation with a user";
  }

  send(content: Content, options: SendOptions = {}): Message {
    this.forbidden = undefined;
    const message = this.compose(this, content, options);
    this.bot.updates.add({ message });
    return message;
  }

  /** Presses a button under a message in any chat. Returns its key in `callbackAnswers`. */
  press(message: Message, label: string): string {
    const current = this.bot.chats.get(message.chat.id)!.history.get(message.message_id)!;
    const buttons: InlineKeyboardButton[] = current.reply_markup?.inline_keyboard.flat() ?? [];
    const button = buttons.find(({ text }) => text === label);
    if (!button || !("callback_data" in button)) throw new Error(`No button says "${label}"`);
    const id = String(4_000_000_000 + this.bot.callbackAnswers.size);
    this.bot.callbackAnswers.set(id, undefined);
    this.bot.updates.add({
      callback_query: {
        id,
        from: this.user,
        message: current,
        chat_instance: String(message.chat.id),
        data: button.callback_data,
      },
    });
    return id;
  }

  /** Blocks the bot until this user next writes. */
  block(): void {
    this.forbidden = "bot was blocked by the user";
  }
}

export class TelegramGroup extends TelegramChat {
  send(from: TelegramUser, content: Content, options: SendOptions = {}): Message {
    const message = this.compose(from, content, options);
    const isForBot =
      message.text?.startsWith("/") || message.reply_to_message?.from?.id === this.bot.me.id;
    if (!this.forbidden && (isForBot || this.bot.me.can_read_all_group_messages)) {
      this.bot.updates.add({ message });
    }
    return message;
  }

  join(user: TelegramUser): void {
    this.#announce(user, { new_chat_members: [user.user] });
  }

  leave(user: TelegramUser): void {
    this.#announce(user, { left_chat_member: user.user });
  }

  /** Returns the topic's `message_thread_id`. */
  createTopic(by: TelegramUser, name: string): number {
    if (!this.chat.is_forum) throw new Error("Only a forum has topics");
    const id = this.history.size + 1;
    this.topics.add(id);
    this.#announce(by, {
      message_thread_id: id,
      is_topic_message: true,
      forum_topic_created: { name, icon_color: 0x6fb9f0 },
    });
    return id;
  }

  /** Upgrades the group to a supergroup, which changes its `id`. */
  migrate(by: TelegramUser): void {
    if (this.chat.type !== "group") throw new Error("Only a basic group can be upgraded");
    const { id: formerId, title } = this.chat;
    const id = formerId - 1_000_000_000_000;
    this.#announce(by, { migrate_to_chat_id: id });
    this.chat = { id, type: "supergroup", title };
    this.bot.chats.set(id, this);
    // Message ids start again in the supergroup.
    this.history.clear();
    this.#announce(by, { migrate_from_chat_id: formerId });
  }

  removeBot(): void {
    this.forbidden = `bot was kicked from the ${this.chat.type} chat`;
  }

  #announce(by: TelegramUser, fields: Partial<Message>): void {
    this.bot.updates.add({ message: this.record(by.user, fields) });
  }
}

function findEntities(text: string): MessageEntity[] | undefined {
  const entities = [...text.matchAll(/(?<![\w/@])(?:\/\w{1,64}(?:@\w+)?|@\w{4,32})(?![\w/])/g)].map(
    ({ 0: found, index }): MessageEntity => ({
      type: found.startsWith("/") ? "bot_command" : "mention",
      offset: index,
      length: found.length,
    }),
  );
  return entities.length > 0 ? entities : undefined;
}
