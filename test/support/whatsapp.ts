/**
 * A real installation that is linked to the WhatsApp stand-in and uses the model stand-in.
 *
 *   const wa = await startWhatsApp();
 *   onTestFinished(() => wa.close());
 *   const ann = await wa.member("Ann");
 *   expect((await wa.ask(ann, "hello")).text).toBe("You said hello");
 */
import type { proto } from "@whiskeysockets/baileys";
import { expect } from "vitest";
import { type ModelServer, type Script, type SeenRequest, startModel } from "../stand-ins/model.ts";
import { textOf } from "../stand-ins/model/rules.ts";
import {
  type Chat,
  type Group,
  type Phone,
  type SendOptions,
  WhatsAppServer,
} from "../whatsapp-server/src/index.ts";
import { type Installation, type InstallationOptions, startInstallation } from "./installation.ts";
import { until } from "./until.ts";

export interface WhatsAppOptions extends InstallationOptions {
  /** By default "bot". */
  mode?: "bot" | "self-chat";
  /** Digits only. */
  ownerNumber?: string;
  /** Leaves the QR code unscanned. */
  isUnpaired?: boolean;
}

type Content = string | proto.IMessage;
/** `chat` is by default the private chat with the linked number. */
type Sending = SendOptions & { chat?: Chat };

export class WhatsAppInstallation {
  errand!: Installation;
  /** The id of the seeded connection. */
  id!: string;
  readonly owner: Phone;
  /** The phone that Errand is a linked device of. In self-chat mode it is the owner's. */
  readonly linked: Phone;
  readonly #phones: Phone[] = [];
  readonly #scripts = new Map<string, Script>();

  constructor(
    readonly whatsapp: WhatsAppServer,
    readonly model: ModelServer,
    { mode = "bot", ownerNumber = "12025550101" }: WhatsAppOptions,
  ) {
    this.owner = this.phone("Olga", ownerNumber);
    this.linked = mode === "bot" ? this.phone("Second phone", "12025550100") : this.owner;
    model.script = (request) => {
      const [, script] = [...this.#scripts].findLast(([key]) => request.input.includes(key)) ?? [];
      return script ? script(request) : `You said ${request.input.split("\n").at(-1)}`;
    };
  }

  /** Has `script` answer when the newest message holds `words`. Otherwise its last line is echoed. */
  when(words: string, script: Script) {
    this.#scripts.set(words, script);
  }

  /** The model requests whose newest message holds `words`. */
  requests(words: string) {
    return this.model.requests.filter(({ input }) => input.includes(words));
  }

  /** A stranger. */
  phone(
    name: string,
    number = String(13035550100 + this.#phones.length),
    alsoDialledAs?: string[],
  ) {
    this.#phones.push(this.whatsapp.addPhone(number, name, { alsoDialledAs }));
    return this.#phones.at(-1)!;
  }

  /** Someone on the allowlist. */
  async member(name: string) {
    const phone = this.phone(name);
    await this.allow(phone.pn);
    return phone;
  }

  /** An allowed group, which the linked number is in too. */
  async group(members: Phone[], addressing?: Group["addressing"]) {
    const group = this.whatsapp.addGroup("Team", [this.linked, ...members], addressing);
    await this.allow(group.jid);
    return group;
  }

  /** Calls the API as the owner, and fails unless that succeeds. */
  async api(method: string, path: string, content?: unknown) {
    const { status, body } = await this.errand.api(method, path, content);
    if (status >= 300) throw new Error(`${method} ${path}: ${status} ${JSON.stringify(body)}`);
    return body;
  }

  allow(entries: string) {
    return this.api("POST", "/api/people/allow", { entries, connection: this.id });
  }

  patch(settings: object) {
    return this.api("PATCH", `/api/connections/${this.id}`, settings);
  }

  async connection(id = this.id) {
    const { items } = await this.api("GET", "/api/connections");
    return items.find((connection: any) => connection.id === id);
  }

  /** Resolves with the connection, as the API shows it, once `isReady` holds for it. */
  untilConnection(isReady: (connection: any) => unknown, id = this.id): Promise<any> {
    let latest: unknown;
    const find = async () => isReady((latest = await this.connection(id))) && latest;
    return until(find, () => `${isReady} to hold for ${JSON.stringify(latest)}`);
  }

  async untilConnected() {
    await this.linked.onlineDevice();
    return this.untilConnection(({ state }) => state === "connected");
  }

  async pair() {
    this.linked.scan((await this.untilConnection(({ qr }) => qr)).qr);
    await this.untilConnected();
  }

  /** All that Errand has sent to one chat, as `reader`'s phone shows it. */
  replies(reader: Phone, chat: Chat = this.linked) {
    return reader.inbox.messages.filter((message) => message.chat === chat);
  }

  texts(reader: Phone, chat?: Chat) {
    return this.replies(reader, chat).map(({ text }) => text ?? "");
  }

  /** Resolves with the first message in the chat that matches. */
  untilText(reader: Phone, wanted: string | RegExp, chat?: Chat) {
    const matches = (text: string) =>
      typeof wanted === "string" ? text.includes(wanted) : wanted.test(text);
    return until(
      () => this.texts(reader, chat).find(matches),
      () => `${wanted} among ${JSON.stringify(this.texts(reader, chat))}`,
    );
  }

  /** Sends a message, and resolves with the next one that Errand sends to that chat. */
  async ask(from: Phone, content: Content, { chat = this.linked, ...options }: Sending = {}) {
    const count = this.replies(from, chat).length;
    await from.send(chat, content, options);
    const wanted = `a reply to ${JSON.stringify(content).slice(0, 200)}`;
    return until(() => this.replies(from, chat)[count], wanted);
  }

  /** The latest entries of the decision log, newest first. */
  async decisions(): Promise<{ seq: number; chat: string; sender: string; reason: string }[]> {
    return (await this.api("GET", "/api/decisions?limit=200")).items;
  }

  /** Sends a message, and resolves with the reason that the decision log gives for it. */
  async verdict(from: Phone, content: Content, { chat = this.linked, ...options }: Sending = {}) {
    const [{ seq: before } = { seq: 0 }] = await this.decisions();
    await from.send(chat, content, options);
    const senders = [from.lid, from.pn, options.attributes?.from];
    const find = async () =>
      (await this.decisions()).findLast((it) => it.seq > before && senders.includes(it.sender));
    return (await until(find, `a decision on ${JSON.stringify(content)}`)).reason;
  }

  /** Ends everything, and fails if a stand-in was sent anything that it could not accept. */
  async close() {
    await this.errand?.remove();
    await Promise.all([this.whatsapp.stop(), this.model.close()]);
    expect(this.whatsapp.errors).toEqual([]);
    expect(this.model.violations).toEqual([]);
    const unreadable = this.#phones.flatMap(({ name, inbox }) =>
      inbox.undecryptable.map(({ stanza, error }) => `${name}, ${stanza.attrs.id}: ${error}`),
    );
    expect(unreadable).toEqual([]);
  }
}

export async function startWhatsApp(options: WhatsAppOptions = {}) {
  const [whatsapp, model] = await Promise.all([WhatsAppServer.start(), startModel()]);
  const wa = new WhatsAppInstallation(whatsapp, model, options);
  const { mode = "bot" } = options;
  const env = {
    WHATSAPP_MODE: mode,
    WHATSAPP_OWNER_NUMBER: mode === "bot" ? `+${wa.owner.number}` : undefined,
    WHATSAPP_SOCKET_URL: whatsapp.url,
    NODE_EXTRA_CA_CERTS: whatsapp.certificatePath,
    OPENAI_BASE_URL: model.url,
    OPENAI_API_KEY: model.apiKey,
    ERRAND_MODEL: model.model,
    ...options.env,
  };
  try {
    wa.errand = await startInstallation({ ...options, env });
    const { items } = await wa.api("GET", "/api/connections");
    wa.id = items.find(({ channel }: any) => channel === "whatsapp").id;
    if (!options.isUnpaired) await wa.pair();
    return wa;
  } catch (error) {
    await wa.close();
    throw error;
  }
}

/** The conversation that a request carries, without the system prompt. */
export function conversationOf({ body }: SeenRequest) {
  return body.messages
    .filter(({ role }) => role !== "system")
    .map(textOf)
    .join("\n");
}

/** What people have written since the model last spoke. */
export function unansweredOf({ body: { messages } }: SeenRequest) {
  const since = messages.slice(messages.findLastIndex(({ role }) => role !== "user") + 1);
  return since.map(textOf).join("\n");
}
