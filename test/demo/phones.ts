/** The cast's phones on the WhatsApp stand-in, and what their screens show. */
import { EventEmitter } from "node:events";
import type {
  Chat,
  Group,
  Phone,
  ReceivedMessage,
  WhatsAppServer,
} from "../whatsapp-server/src/index.ts";
import { ASSISTANT, type ChatName, CHATS, type Draft, type Message, SPEAKERS } from "./cast.ts";

const MAX_MESSAGES = 500;
const LOOK_EVERY_MS = 50;
/** A phone drops the indicator by itself when no message follows. */
const TYPING_LASTS_MS = 5000;
const MENTION = new RegExp(`@${ASSISTANT.name}\\b`, "gi");

export class Phones extends EventEmitter<{ change: [] }> implements Disposable {
  /** The assistant's own number, which Errand is a linked device of. */
  readonly linked: Phone;
  readonly family: Group;
  messages: Message[] = [];
  readonly #byName = new Map<string, Phone>();
  readonly #typingUntil = new Map<ChatName, number>();
  // The stand-in's phones keep lists, and raise no events.
  readonly #timer = setInterval(() => this.#look(), LOOK_EVERY_MS);

  constructor(whatsapp: WhatsAppServer) {
    super();
    for (const { name, number } of new Set([ASSISTANT, ...Object.values(SPEAKERS).flat()])) {
      this.#byName.set(name, whatsapp.addPhone(number, name));
    }
    this.linked = this.#phoneOf(ASSISTANT.name);
    const members = SPEAKERS.family.map(({ name }) => this.#phoneOf(name));
    this.family = whatsapp.addGroup("Family", [this.linked, ...members]);
  }

  get typing() {
    return [...this.#typingUntil.keys()];
  }

  async send(draft: Draft) {
    const { chat, from, text } = draft;
    // A mention travels as the number of an address, with the address beside the text.
    const sent = chat === "family" ? text.replace(MENTION, mentionOf(this.linked)) : text;
    const mentions = sent === text ? undefined : [this.linked];
    const id = await this.#phoneOf(from).send(this.#addressOf(chat), sent, { mentions });
    this.#show({ ...draft, id, at: Date.now() });
  }

  [Symbol.dispose]() {
    clearInterval(this.#timer);
  }

  #look() {
    for (const phone of this.#byName.values()) {
      // Every member gets a group's messages, and only one screen shows them.
      const shownAs = (address: Chat) =>
        CHATS.find((it) => SPEAKERS[it][0]!.name === phone.name && this.#addressOf(it) === address);
      for (const { chat: address, state } of phone.typing.splice(0)) {
        const chat = shownAs(address);
        if (chat) this.#setTyping(chat, state !== "paused");
      }
      for (const message of phone.inbox.messages.splice(0)) {
        const chat = shownAs(message.chat);
        if (chat) this.#receive(chat, message);
      }
    }
    for (const [chat, end] of this.#typingUntil) if (end < Date.now()) this.#setTyping(chat, false);
  }

  #receive(chat: ChatName, { id, text, content }: ReceivedMessage) {
    if (!text) return;
    const quoted = content.extendedTextMessage?.contextInfo?.stanzaId;
    const quote = this.messages.find((it) => it.id === quoted)?.text;
    this.#typingUntil.delete(chat);
    this.#show({ id, chat, from: ASSISTANT.name, text, quote, at: Date.now() });
  }

  #setTyping(chat: ChatName, isTyping: boolean) {
    if (isTyping) this.#typingUntil.set(chat, Date.now() + TYPING_LASTS_MS);
    else this.#typingUntil.delete(chat);
    this.emit("change");
  }

  #show(message: Message) {
    this.messages = [...this.messages, message].slice(-MAX_MESSAGES);
    this.emit("change");
  }

  #phoneOf(name: string) {
    return this.#byName.get(name)!;
  }

  #addressOf(chat: ChatName): Chat {
    return chat === "family" ? this.family : this.linked;
  }
}

function mentionOf({ lid }: Phone) {
  return `@${lid.split("@")[0]}`;
}
