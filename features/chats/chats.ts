import { RpcTarget } from "cloudflare:workers";
import { API } from "../../channels/api/index.ts";
import type { Channels } from "../../channels/index.ts";
import { WEB } from "../../channels/web/index.ts";
import type { Admitted, ChatEvent, Delivery } from "../../core/delivery.ts";
import type { Page, PageQuery } from "../../core/page.ts";
import { type Actor, admins, hasRole } from "../../core/policy/actor.ts";
import { tidyName } from "../../core/policy/addressing.ts";
import { Refusal } from "../../core/refusal.ts";
import { fold } from "../../core/text/words.ts";
import { HOUR, MINUTE } from "../../core/time/wait.ts";
import type { Chores } from "../chore.ts";
import type { Connections } from "../connections/connections.ts";
import type { Links } from "../connections/links.ts";
import { OWNER, type People } from "../people/people.ts";
import type { Access } from "./access.ts";
import type { ChatRecord, Directory } from "./directory.ts";

export const TAKEOVER_MS = HOUR;
const MAX_API_CHATS = 32;
const API_LEASE_MS = 10 * MINUTE;

export interface ChatView extends Pick<
  ChatRecord,
  "id" | "connection" | "kind" | "person" | "mode"
> {
  name: string;
  channel: string;
  activeAt: number;
  /** Until when a person has taken it over. */
  quietUntil: number | null;
  allowed: boolean;
  masks: boolean;
  isOwn: boolean;
  canRead: boolean;
  canWrite: boolean;
}

export interface ChatChanges {
  mode?: ChatRecord["mode"];
  allowed?: boolean;
  masks?: boolean;
}

export interface PickedChat {
  connection: string;
  address: string;
  kind: "person" | "group";
  name?: string;
}

interface Parts {
  channels: Channels;
  people: People;
  directory: Directory;
  connections: Connections;
  links: Links;
  access: Access;
  scheduler: Chores;
  deliveryOf(events: ChatEvent[]): Delivery;
}

/** Chats as people see and steer them from outside: who may read which, and how each is served. */
export class Chats extends RpcTarget {
  readonly #leases = new Map<string, number>();

  constructor(private readonly parts: Parts) {
    super();
  }

  /** Admins see that every chat exists. Everyone else sees only their own. */
  list(actor: Actor, query: string | undefined, { cursor, limit }: PageQuery): Page<ChatView> {
    const person = admins(actor) ? undefined : actor.person.id;
    const chats = this.parts.directory.recent({ person, query, before: cursor, limit: limit + 1 });
    const items = chats.slice(0, limit).map((chat) => this.#viewOf(actor.person.id, chat));
    return { items, next: chats.length > limit ? String(items.at(-1)?.activeAt) : null };
  }

  view(actor: Actor, id: string): ChatView {
    return this.#viewOf(actor.person.id, this.#listed(actor, id));
  }

  listened({ person }: Actor): ChatView[] {
    const views = this.parts.directory.listened().map((chat) => this.#viewOf(person.id, chat));
    return views.filter(({ canRead }) => canRead);
  }

  /** The actor as a reader of the chat's transcript. Throws unless they may be one. */
  asReader(actor: Actor, id: string): Actor {
    const chat = this.#listed(actor, id);
    if (!this.mayRead(actor.person.id, id)) {
      throw new Refusal("forbidden", "That chat is private to the person who has it.");
    }
    const { id: agent, name } = this.parts.access.agentOf(chat);
    return { ...actor, chat: id, agent: { id: agent, name } };
  }

  mayRead(personId: string, chatId: string): boolean {
    const { people, directory } = this.parts;
    const [person, chat] = [people.get(personId), directory.get(chatId)];
    if (!person || !chat) return false;
    const reader = this.#soleReaderOf(chat);
    if (chat.person === person.id && (reader ?? person.id) === person.id) return true;
    return reader
      ? reader === person.id
      : person.standing === "owner" || person.standing === "admin";
  }

  /** The change is in force when this resolves, and the delivery has the chat drop what it was about to say. */
  async update(
    actor: Actor,
    id: string,
    changes: ChatChanges,
    key: string,
  ): Promise<Admitted & { view: ChatView }> {
    const { directory, links, scheduler } = this.parts;
    const chat = this.#listed(actor, id);
    const { mode, allowed, masks } = changes;
    if (chat.kind !== "group" && (allowed !== undefined || masks !== undefined)) {
      throw new Refusal(
        "invalid",
        "Only a group is allowed or masked. For a person, change their role.",
      );
    }
    if (mode === "listen") this.#refuseEavesdropping(chat);
    if (mode && chat.mode === "listen" && actor.person.id !== OWNER) {
      throw new Refusal("forbidden", "Only the owner can stop listening to a chat.");
    }

    directory.update(id, {
      allowed,
      masks,
      mode,
      ...(mode && { quiet_until: 0 }),
      ...(mode === "listen" && { reader: OWNER }),
    });
    if (mode && mode !== chat.mode && (mode === "listen" || chat.mode === "listen")) {
      links.review();
      await scheduler.finish(links);
    }
    const events: ChatEvent[] = mode
      ? [{ kind: "steer", key: `steer/${key}`, isHushed: mode !== "serve" }]
      : [];
    return { chat: id, ...this.parts.deliveryOf(events), view: this.view(actor, id) };
  }

  /** A person writes in the assistant's place, which takes the chat over. */
  writeAsHuman(actor: Actor, id: string, key: string, text: string): Admitted {
    const { access, directory } = this.parts;
    const heading = access.onBehalfOf(actor.person.id, id, `human/${key}`, Date.now());
    if (!heading || !this.view(actor, id).canWrite) {
      throw new Refusal("forbidden", "You cannot write in that chat from here.");
    }
    directory.update(id, { quiet_until: Date.now() + TAKEOVER_MS });
    return {
      chat: id,
      ...this.parts.deliveryOf([{ ...heading, kind: "human", text, isSent: false }]),
    };
  }

  /** Takes a question that was asked in a group to its asker's private chat. */
  takeAside({ person, chat: groupId }: Actor, key: string, text: string): Admitted {
    const { directory, people, channels, access } = this.parts;
    const group = directory.get(groupId);
    const { name: channel, traits } = channels.of(group?.connection ?? "");
    const connection = group?.connection ?? "";
    const addresses = people
      .addressesOf(person.id)
      .flatMap((it) => (it.channel === channel ? it.address : []));
    const isOpen = ({ id }: ChatRecord): boolean => access.clear(id, person.id).actor !== undefined;
    const chat =
      directory.of(person.id).find((it) => it.connection === connection && isOpen(it)) ??
      (person.id === OWNER
        ? directory.get(access.homeOf(OWNER))
        : traits.opensChats && addresses.length > 0
          ? directory.ensure(addresses, { connection, kind: "person", person: person.id })
          : undefined);
    const heading =
      chat && isOpen(chat) && access.onBehalfOf(person.id, chat.id, `aside/${key}`, Date.now());
    if (!heading)
      throw new Refusal(
        "forbidden",
        "I cannot write to them privately. They can write to me first.",
      );
    const note = "they asked this in a group, and it was brought here to be answered in private";
    return {
      chat: chat.id,
      ...this.parts.deliveryOf([{ ...heading, kind: "message", text, note, wantsAnswer: true }]),
    };
  }

  /** The one chat that a name means: a known chat, or else a contact or group on a linked phone. */
  async named(actor: Actor, typed: string): Promise<ChatView> {
    if (/^#[0-9a-f]+$/.test(typed)) return this.view(actor, typed.slice(1));
    const { connections, channels, directory } = this.parts;
    const name = typed.replace(/^["“@]|["”]$/g, "");
    const isLinked = ({ connection }: ChatView): boolean =>
      channels.of(connection).linking !== undefined;
    const known = this.list(actor, name, { limit: 20 }).items.filter(isLinked);
    const isExact = (it: { name?: string }): boolean => fold(it.name ?? "") === fold(name);

    const picks = known.some(isExact)
      ? []
      : await Promise.all(connections.all().map(({ id }) => this.#pickable(id, name)));
    const unknown = picks.flat().filter(({ connection, address }) => {
      const chat = directory.find(connection, [address]);
      return !known.some(({ id }) => id === chat?.id);
    });
    const all = [...known, ...unknown];
    const matches = all.some(isExact) ? all.filter(isExact) : all;
    const [only] = matches;
    if (!only) throw new Refusal("not_found", `I know no chat called "${name}".`);
    if (matches.length === 1) return "id" in only ? only : this.add(actor, only);
    const lines = matches
      .slice(0, 10)
      .map((it) => `${it.name} (${"id" in it ? `#${it.id}` : it.address})`);
    throw new Refusal(
      "conflict",
      `Several chats match. Give the whole name, or what is in brackets:\n${lines.join("\n")}`,
    );
  }

  add(actor: Actor, { connection, address, kind, name }: PickedChat): ChatView {
    const { connections, channels, people, directory } = this.parts;
    const { channel, self = [] } = connections.get(connection);
    const entry = channels.of(channel).linking?.readEntry(address, self, true);
    if (entry?.kind !== kind || self.includes(entry.address)) {
      throw new Refusal("invalid", `"${address}" is not the address of another ${kind}.`);
    }
    const party = { addresses: [entry.address] };
    const person =
      kind === "person"
        ? (people.recognise(channel, party) ?? people.add(channel, party)).id
        : null;
    const chat = directory.ensure(party.addresses, { connection, kind, person });
    if (name) directory.refresh(chat, { ...chat, title: tidyName(name) });
    return this.view(actor, chat.id);
  }

  webOf(actor: Actor): ChatView {
    const { id } = actor.person;
    return this.view(
      actor,
      this.parts.directory.ensure([id], { connection: WEB, kind: "person", person: id }).id,
    );
  }

  /** Requests that run side by side must not share a chat, or they would be answered as one. */
  leaseApiChat(person: string): { chat: string; address: string } {
    for (let slot = 0; slot < MAX_API_CHATS; slot++) {
      const address = `${person}/${slot}`;
      if ((this.#leases.get(address) ?? 0) > Date.now()) continue;
      this.#leases.set(address, Date.now() + API_LEASE_MS);
      return {
        chat: this.parts.directory.ensure([address], { connection: API, kind: "person", person })
          .id,
        address,
      };
    }
    throw new Refusal("unavailable", `At most ${MAX_API_CHATS} of your requests can run at once.`);
  }

  releaseApiChat(address: string): void {
    this.#leases.delete(address);
  }

  /** A number or address as typed, or what the phone has under that name. */
  async #pickable(connection: string, typed: string): Promise<PickedChat[]> {
    const { channel, self = [], state } = this.parts.connections.get(connection);
    const { linking } = this.parts.channels.of(channel);
    const entry =
      /\p{L}/u.test(typed) && !typed.includes("@")
        ? undefined
        : linking?.readEntry(typed, self, true);
    if (entry?.kind === "person" || entry?.kind === "group") {
      return [{ connection, address: entry.address, kind: entry.kind }];
    }
    const contacts = state === "connected" ? await linking?.contacts?.(connection, typed) : [];
    return (contacts ?? []).map((contact) => ({ connection, ...contact }));
  }

  #listed(actor: Actor, id: string): ChatRecord {
    const chat = this.parts.directory.get(id);
    if (chat && (admins(actor) || chat.person === actor.person.id)) return chat;
    throw new Refusal("not_found", "There is no such chat.");
  }

  /** A member's chat stays theirs even after they lose that role, or an admin could demote and read. */
  #soleReaderOf({ person, reader }: ChatRecord): string | undefined {
    const { id, standing } = (person ? this.parts.people.get(person) : undefined) ?? {};
    const isMember =
      standing !== undefined &&
      standing !== "stranger" &&
      standing !== "blocked" &&
      hasRole(standing, "member");
    return isMember ? id : (reader ?? undefined);
  }

  #refuseEavesdropping(chat: ChatRecord): void {
    const reader = this.#soleReaderOf(chat);
    if (!this.parts.channels.of(chat.connection).linking || chat.person === OWNER) {
      throw new Refusal("invalid", "Name the chat to listen to, for example: /listen Class 4B");
    }
    if (reader && reader !== OWNER) {
      throw new Refusal(
        "forbidden",
        "That is a member's private chat with me, which is theirs alone.",
      );
    }
  }

  #viewOf(viewer: string, chat: ChatRecord): ChatView {
    const { access, channels } = this.parts;
    const { id, connection, kind, person, mode } = chat;
    const { name: channel, linking } = channels.of(connection);
    const isOwn = person === viewer;
    const canRead = this.mayRead(viewer, id);
    return {
      id,
      name: access.titleOf(chat),
      channel,
      connection,
      kind,
      person,
      activeAt: chat.active_at,
      mode,
      quietUntil: chat.quiet_until > Date.now() ? chat.quiet_until : null,
      allowed: Boolean(chat.allowed),
      masks: kind === "group" && Boolean(chat.masks),
      isOwn,
      canRead,
      canWrite: isOwn
        ? channel === WEB
        : canRead && !!linking && access.clear(id).route !== undefined,
    };
  }
}
