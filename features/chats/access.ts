import { RpcTarget } from "cloudflare:workers";
import type { Channels } from "../../channels/index.ts";
import { TERMINAL } from "../../channels/terminal/index.ts";
import { WEB } from "../../channels/web/index.ts";
import type { Route } from "../../core/channel.ts";
import type { Clearance, Spoken } from "../../core/delivery.ts";
import type { Actor, Person, Role } from "../../core/policy/actor.ts";
import { accessOf, chatRefusal, type Situation } from "../../core/policy/admission.ts";
import { quietUntil } from "../../core/time/quiet.ts";
import type { Connection, Connections } from "../connections/connections.ts";
import type { Grantor } from "../integrations/integrations.ts";
import { OWNER, type People, type PersonRecord } from "../people/people.ts";
import type { Copy, Settings } from "../settings/settings.ts";
import type { ChatRecord, Directory } from "./directory.ts";

/** The id of the personal assistant, which serves every chat that has no other binding. */
export const ASSISTANT = "assistant";

interface Parts {
  settings: Settings;
  channels: Channels;
  people: People;
  directory: Directory;
  connections: Connections;
  grantors: Grantor[];
}

type Place = Pick<ChatRecord, "kind" | "address" | "parent"> & Partial<ChatRecord>;

/** Who is heard in a chat and how it is reached, by the settings as they are now. */
export class Access extends RpcTarget {
  constructor(private readonly parts: Parts) {
    super();
  }

  clear(chatId: string, personId?: string): Clearance {
    const { settings, directory, connections, people } = this.parts;
    const chat = directory.get(chatId);
    const connection = chat && connections.find(chat.connection);
    if (!chat || !connection) return {};
    const situation = this.situation(connection, chat);
    if (!this.#isOpen(chat, situation)) return {};

    const route = this.#route(connection, chat, situation);
    const speaker = personId === undefined ? undefined : people.get(personId);
    const access = speaker && accessOf({ ...situation, standing: speaker.standing });
    if (!speaker || !access || "refusal" in access) return { route };
    const { id, name } = this.agentOf(chat);
    const person = this.person(speaker, access.role);
    const { audience } = situation;
    const actor = {
      workspace: settings.workspace,
      person,
      audience,
      agent: { id, name },
      chat: chatId,
      since: audience === "group" ? directory.joinedAt(chat, speaker.id) : undefined,
    };
    const grants = this.parts.grantors.flatMap((grantor) => grantor.grantsFor(actor));
    return { route, actor: { ...actor, grants } };
  }

  /** Clears a command, and counts it against the speaker's rate. */
  clearPaced(chat: string, person: string): Clearance & { waitMs: number } {
    return { ...this.clear(chat, person), waitMs: this.parts.people.pace(person) };
  }

  situation(connection: Connection, chat: Place): Omit<Situation, "standing"> {
    const levels = [chat, this.parts.directory.get(chat.parent)];
    const isTakenOver = levels.some((it) => (it?.quiet_until ?? 0) > Date.now());
    const isLinkedAccount = chat.kind === "self" && connection.self?.includes(chat.address);
    return {
      rules: connection,
      audience: chat.kind === "group" ? "group" : "person",
      isSelfChat: Boolean(isLinkedAccount) && this.isOwnersAccount(connection),
      isAllowedGroup: levels.some((it) => it?.allowed),
      isListened: levels.some((it) => it?.mode === "listen"),
      pause: levels.some((it) => it?.mode === "paused")
        ? "paused"
        : isTakenOver
          ? "taken-over"
          : undefined,
      holdsStrangers: chat.kind === "person" && !this.isOwnersAccount(connection),
    };
  }

  /** Whether the assistant speaks from the owner's own account, rather than from one of its own. */
  isOwnersAccount({ mode, channel, self = [], wasSelfChat }: Connection): boolean {
    if (mode === "self-chat") return true;
    const owners = this.#ownersAddresses(channel);
    return owners.length > 0 ? owners.some((address) => self.includes(address)) : wasSelfChat;
  }

  agentOf(chat: ChatRecord | undefined): Copy["agents"][number] {
    const { directory, settings } = this.parts;
    const id = chat?.agent ?? directory.get(chat?.parent)?.agent ?? ASSISTANT;
    const agent = settings.current.agents.find((it) => it.id === id);
    if (!agent) throw new Error("A chat is bound to an agent that does not exist");
    return agent;
  }

  person({ id, name, timezone }: PersonRecord, role: Role): Person {
    const zone = timezone ?? this.parts.settings.current.workspace.timezone;
    return { id, name: name ?? "someone", role, timezone: zone };
  }

  /** The heading of an event that the workspace sends a chat on someone's behalf. */
  onBehalfOf(personId: string, chatId: string, key: string, at: number): Spoken | undefined {
    const { people, directory, channels } = this.parts;
    const [record, chat] = [people.get(personId), directory.get(chatId)];
    if (!record || !chat) return undefined;
    const { id, name, timezone } = this.person(record, "guest");
    return {
      key,
      at,
      heard: directory.nextHeard(),
      speaker: { id, name, timezone },
      agent: this.agentOf(chat).id,
      channel: channels.of(chat.connection).name,
      isInGroup: chat.kind === "group",
    };
  }

  /** When something that the assistant starts by itself may reach a chat, given quiet hours. */
  wakingTime(chat: string | undefined, at: number): number {
    const { settings, people, directory } = this.parts;
    const { quietHours, timezone } = settings.current.workspace;
    const reader = chat === undefined ? OWNER : directory.get(chat)?.person;
    const zone = (reader && people.get(reader)?.timezone) ?? timezone;
    return (quietHours && quietUntil(at, zone, quietHours)) ?? at;
  }

  /** What else the actor may search from a private chat: their others, and for the owner those listened to. */
  otherChatsOf({ person, audience, chat }: Actor): string[] {
    const own = audience === "person" ? this.parts.directory.of(person.id) : [];
    const listened =
      audience === "person" && person.id === OWNER ? this.parts.directory.listened() : [];
    return [...own, ...listened].map(({ id }) => id).filter((id) => id !== chat);
  }

  terminalOf(person: string): string {
    return this.parts.directory.ensure([person], { connection: TERMINAL, kind: "person", person })
      .id;
  }

  /** Where someone will see a message: a chat of theirs that works now, or else the dashboard or terminal. */
  homeOf(person: string): string {
    const { directory, connections } = this.parts;
    const isOpen = ({ id }: ChatRecord): boolean => this.clear(id).route !== undefined;
    for (const reach of ["good", "doubtful"]) {
      const online = connections.all().filter((connection) => connection.reach === reach);
      const used = directory
        .of(person)
        .find((chat) => online.some(({ id }) => id === chat.connection) && isOpen(chat));
      const unused =
        person === OWNER && !used ? online.flatMap((it) => this.#chatWithOwner(it)) : [];
      const chat = used ?? unused.find(isOpen);
      if (chat) return chat.id;
    }
    const onScreen = directory
      .of(person)
      .filter(({ connection }) => connection === WEB || connection === TERMINAL);
    return (
      onScreen.toSorted((one, other) => other.active_at - one.active_at)[0]?.id ??
      this.terminalOf(person)
    );
  }

  /** For its own people: "on Telegram", or "in the group Family". */
  placeOf(chatId: string): string {
    const chat = this.parts.directory.get(chatId);
    if (!chat) return "in another chat";
    const { linking, title } = this.parts.channels.of(chat.connection);
    if (!linking) return `in ${title}`;
    if (chat.kind === "group") return `in the group ${chat.title ?? ""}`.trim();
    return `on ${title}`;
  }

  titleAt(connection: string, address: string): string | undefined {
    const chat = this.parts.directory.find(connection, [address]);
    return chat ? this.titleOf(chat) : this.parts.channels.of(connection).linking?.display(address);
  }

  /** What a list calls it. */
  titleOf({ kind, title, person, address, connection }: ChatRecord): string {
    if (kind === "self") return "Your own chat";
    const name = title ?? (person && this.parts.people.get(person)?.name);
    const { name: channel, linking } = this.parts.channels.of(connection);
    const addresses = person
      ? this.parts.people.addressesOf(person).filter((it) => it.channel === channel)
      : [];
    const shown = addresses.map((it) => linking?.display(it.address)).find(Boolean);
    return name ?? shown ?? (person === OWNER ? "The owner" : linking ? address : "Someone");
  }

  /** For the owner: "Ann (+1 202 555 0142) on WhatsApp". */
  nameOf(chatId: string): string {
    const { directory, people, channels } = this.parts;
    const chat = directory.get(chatId);
    if (!chat) return "an unknown chat";
    const { name: channel, title, linking } = channels.of(chat.connection);
    if (chat.kind === "self") return `your own chat on ${title}`;
    if (!chat.person) return `the group ${chat.title ?? chat.address} on ${title}`;
    const addresses = people.addressesOf(chat.person).filter((it) => it.channel === channel);
    const shown = addresses.map(({ address }) => linking?.display(address)).find(Boolean);
    const name = people.get(chat.person)?.name;
    return `${name && shown ? `${name} (${shown})` : (name ?? shown ?? "someone")} on ${title}`;
  }

  #chatWithOwner(connection: Connection): ChatRecord[] {
    const isSelf = this.isOwnersAccount(connection);
    const addresses = (isSelf ? connection.self : this.#ownersAddresses(connection.channel)) ?? [];
    if (addresses.length === 0) return [];
    const kind = isSelf ? "self" : "person";
    return [
      this.parts.directory.ensure(addresses, { connection: connection.id, kind, person: OWNER }),
    ];
  }

  #ownersAddresses(channel: string): string[] {
    const addresses = this.parts.people.addressesOf(OWNER);
    return addresses.filter((it) => it.channel === channel).map(({ address }) => address);
  }

  #isOpen(chat: ChatRecord, situation: Omit<Situation, "standing">): boolean {
    if (situation.isListened) return false;
    if (chat.kind === "self") return situation.isSelfChat;
    if (chat.kind === "group") return !chatRefusal(situation);
    const { people } = this.parts;
    const person = chat.person ? people.get(chat.person) : undefined;
    // An address that the person has given up may be someone else's by now.
    const { name, linking } = this.parts.channels.of(chat.connection);
    const isTheirs = !linking || people.peek(name, [chat.address])?.id === person?.id;
    return !!person && isTheirs && "role" in accessOf({ ...situation, standing: person.standing });
  }

  #route(
    connection: Connection,
    chat: ChatRecord,
    { audience, isSelfChat }: Omit<Situation, "standing">,
  ): Route {
    const { settings } = this.parts;
    return {
      channel: connection.channel,
      connection: connection.id,
      address: chat.address,
      audience,
      isSelfChat,
      credential: settings.secretOf(connection.id),
      relay: connection.relay,
      signature: this.isOwnersAccount(connection) ? this.agentOf(chat).name : undefined,
      isMasked:
        audience === "group" && Boolean((this.parts.directory.get(chat.parent) ?? chat).masks),
      secrets: settings.secrets,
    };
  }
}
