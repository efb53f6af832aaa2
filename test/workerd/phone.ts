import { SECOND } from "../../core/time/wait.ts";
import type { Sent } from "./networks.ts";
import type { World } from "./world.ts";

export type ChannelName = "whatsapp" | "telegram";

/** The linked accounts. */
export const SELF = {
  whatsapp: ["12025550100@s.whatsapp.net", "100@lid"],
  telegram: ["100", "@pip_bot"],
};

/** Someone, or a group, on one channel. */
export interface Account {
  channel: ChannelName;
  name: string;
  addresses: string[];
}

export interface Extras {
  /** Replies to a message of the assistant's. */
  quote?: Sent;
  forwarded?: boolean;
  at?: number;
  /** Further fields of WhatsApp's event, such as `mentions`. */
  more?: object;
}

/** An event as its channel delivers it. Delivering it again is a retry. */
export interface Written {
  channel: ChannelName;
  id: string;
  payload: object;
}

/** So that a test's messages come no faster than a person's. */
const PAUSE_MS = 2 * SECOND;
let lastId = 0;

/** One person's view of one chat. */
export class Phone {
  constructor(
    private readonly world: World,
    readonly account: Account,
    private readonly chat = account,
  ) {}

  /** The number or id, as one types it after `/allow`. */
  get number() {
    return this.account.addresses[0]!.replace(/^(\d+)@s\.whatsapp\.net/, "+$1");
  }

  /** All that the assistant has sent to this chat. */
  get received() {
    return this.world.networks.delivered.filter(({ to }) => this.chat.addresses.includes(to));
  }

  get texts() {
    return this.received.map(({ text }) => text);
  }

  /** The same person, writing in a group. */
  in(group: Account) {
    return new Phone(this.world, this.account, group);
  }

  /** Pauses two seconds, writes, and gives the replies that come without more time passing. */
  async say(text: string, extras?: Extras) {
    await this.world.advance(PAUSE_MS);
    return this.send(this.write(text, extras));
  }

  /** Delivers events as one batch, at once, and gives the replies as `say` does. */
  async send(...events: Written[]) {
    const before = this.received.length;
    await this.world.deliver(...events);
    return this.texts.slice(before);
  }

  /** Makes a message without sending it. */
  write(text: string, extras: Extras = {}): Written {
    const id = String(++lastId);
    return this.#event(
      id,
      { type: "text", text },
      { message: this.#message(id, text, extras) },
      extras,
    );
  }

  /** Makes a message with a file without sending it. */
  attach(
    kind: "image" | "voice" | "document",
    file: Uint8Array | number | Promise<Uint8Array>,
    {
      caption,
      name,
      size,
      ...extras
    }: Extras & { caption?: string; name?: string; size?: number } = {},
  ): Written {
    const id = String(++lastId);
    this.world.networks.files.set(id, file);
    const message = {
      id,
      chat: this.chat.addresses[0],
      sender: this.account.addresses[0],
      fromMe: false,
    };
    const media = {
      type: kind === "voice" ? "audio" : kind,
      mediaKey: "",
      fileSha256: "",
      message,
    };
    const content = {
      type: "media",
      media,
      caption,
      fileName: name,
      size,
      isVoiceNote: kind === "voice",
    };
    const held = { file_id: id, file_name: name, file_size: size };
    const field = kind === "image" ? { photo: [{ file_id: "thumbnail" }, held] } : { [kind]: held };
    const update = {
      message: { ...this.#message(id, "", extras), text: undefined, caption, ...field },
    };
    return this.#event(id, content, update, extras);
  }

  /** A reply to someone's message, which carries that message's content. */
  replyTo({ payload: quoted }: Written & { payload: any }, text: string): Written {
    const written: Written & { payload: any } = this.write(text);
    const { payload } = written;
    if (payload.message) payload.message.reply_to_message = quoted.message;
    else payload.quote = { ...quoted, sentByHost: false };
    return written;
  }

  edit({ id }: Written, text: string): Written {
    const edited = { ...this.#message(id, text, {}), edit_date: Math.floor(Date.now() / SECOND) };
    return this.#event(
      String(++lastId),
      { type: "edit", target: id, text },
      { edited_message: edited },
    );
  }

  /** Only WhatsApp reports a deletion. */
  delete({ id }: Written): Written {
    return this.#event(String(++lastId), { type: "delete", target: id }, {});
  }

  #event(id: string, content: object, update: object, extras: Extras = {}): Written {
    const { channel, addresses: sender, name } = this.account;
    if (channel === "telegram") return { channel, id, payload: { update_id: +id, ...update } };
    const { quote, forwarded, more, at = Date.now() } = extras;
    const title = this.chat.addresses[0]!.endsWith("@g.us") ? this.chat.name : undefined;
    const quoted = quote && {
      id: quote.id,
      sender: SELF.whatsapp,
      sentByHost: true,
      content: { type: "text", text: quote.text },
    };
    const place = { self: SELF.whatsapp, chat: this.chat.addresses, title };
    return {
      channel,
      id,
      payload: { id, at, ...place, sender, name, content, forwarded, quote: quoted, ...more },
    };
  }

  #message(id: string, text: string, { quote, forwarded, at = Date.now() }: Extras) {
    const date = Math.floor(at / SECOND);
    const kind =
      this.chat === this.account ? { type: "private" } : { type: "group", title: this.chat.name };
    const bot = { id: Number(SELF.telegram[0]), is_bot: true, first_name: "Pip" };
    return {
      message_id: Number(id),
      date,
      text,
      chat: { id: Number(this.chat.addresses[0]), ...kind },
      from: { id: Number(this.account.addresses[0]), is_bot: false, first_name: this.account.name },
      reply_to_message: quote && { message_id: Number(quote.id), from: bot, text: quote.text },
      forward_origin: forwarded ? { type: "hidden_user", sender_user_name: "X", date } : undefined,
    };
  }
}
