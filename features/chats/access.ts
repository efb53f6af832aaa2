import { RpcTarget } from "cloudflare:workers";
import type { Channels } from "../../channels/index.ts";
import type { Route } from "../../core/channel.ts";
import type { Clearance, Spoken } from "../../core/delivery.ts";
import type { Person, Role } from "../../core/policy/actor.ts";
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
    const owners = this.addressesOn(channel, OWNER);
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

  addressesOn(channel: string, person: string): string[] {
    const addresses = this.parts.people.addressesOf(person);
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
