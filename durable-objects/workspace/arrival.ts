import type { Inbound, Party } from "../../core/channel.ts";
import type { ChatEvent, Speaker } from "../../core/delivery.ts";
import { hasRole, type Role } from "../../core/policy/actor.ts";
import { tidyName } from "../../core/policy/addressing.ts";
import { accessOf, admit, type Reason } from "../../core/policy/admission.ts";
import { isAutomatic } from "../../core/policy/takeover.ts";
import { Refusal } from "../../core/refusal.ts";
import { literal } from "../../core/reply/literal.ts";
import { HOUR } from "../../core/time/wait.ts";
import { STEERING } from "../../features/chats/actions.ts";
import { TAKEOVER_MS } from "../../features/chats/chats.ts";
import type { ChatRecord } from "../../features/chats/directory.ts";
import type { Connection } from "../../features/connections/connections.ts";
import { OWNER, type PersonRecord } from "../../features/people/people.ts";
import type { Parts } from "./parts.ts";
import { Reading } from "./reading.ts";

interface Bound {
  chat: string;
  event: ChatEvent;
}

/** One event at the workspace's door: which chat and person it is from, and what becomes of it. */
export class Arrival {
  readonly #kind: ChatRecord["kind"];
  readonly #addresses: string[];
  readonly #known: ChatRecord | undefined;
  readonly #parent: ChatRecord | undefined;
  /** Written on the linked phone itself. */
  readonly #isFromPhone: boolean;

  constructor(
    private readonly parts: Parts,
    private readonly connection: Connection,
    private readonly inbound: Inbound,
  ) {
    const { id, self = [] } = connection;
    const { chat, sender, at } = inbound;
    const isLinked = (addresses: string[]): boolean => addresses.some((it) => self.includes(it));
    this.#kind = chat.audience === "group" ? "group" : isLinked(chat.addresses) ? "self" : "person";
    this.#addresses = [...new Set([...chat.addresses, ...(this.#kind === "self" ? self : [])])];
    this.#known = parts.directory.find(id, this.#addresses, at);
    this.#parent = chat.parent ? parts.directory.find(id, [chat.parent]) : undefined;
    this.#isFromPhone = isLinked(sender.addresses);
  }

  admit(): Bound | undefined {
    const { parts, connection, inbound } = this;
    const { body } = inbound;
    if (body.kind === "moved") return undefined;
    if (body.kind === "joined") return this.#noteJoins(body.members);
    if (this.#kind === "group" && !connection.self) throw notYet("The connection's own address");
    // A chat with oneself is recognised by both its ends.
    if (this.#kind === "self" && !this.#isFromPhone) return this.#drop("not-allowed");

    const agent = parts.access.agentOf(this.#known ?? this.#parent);
    if (this.#isFromOtherConnection(agent.name)) return this.#drop("own-message");
    const reading = new Reading(parts, connection, inbound, agent.name);
    const isOwnersAccount = parts.access.isOwnersAccount(connection);
    const party = this.#isFromPhone ? { ...inbound.sender, person: OWNER } : inbound.sender;
    const sender = parts.people.recognise(connection.channel, party);

    const mayCommand = !this.#isFromPhone || isOwnersAccount;
    const isAdmin = sender?.standing === "owner" || sender?.standing === "admin";
    const isTheirs = this.#kind === "self" || (this.#kind === "person" && !this.#isFromPhone);
    if (sender && isAdmin && !isTheirs && STEERING.has(reading.command?.name ?? "")) {
      return this.#carryHome(reading, sender);
    }
    // On their own number the owner is one of a group's members. Anywhere else they are stepping in.
    const stepsIn = this.#isFromPhone && (this.#kind === "person" || !mayCommand);
    if (stepsIn && this.#known?.mode !== "listen") return this.#takeOver(reading, agent.id);
    return this.#hear(
      reading,
      sender,
      agent.id,
      isAdmin && isTheirs && reading.command !== undefined,
    );
  }

  #hear(
    reading: Reading,
    sender: PersonRecord | undefined,
    agent: string,
    isOwnCommand: boolean,
  ): Bound | undefined {
    const { parts, connection, inbound } = this;
    const place = this.#known ?? {
      kind: this.#kind,
      address: this.#address,
      parent: this.#parent?.id ?? null,
    };
    const usual = parts.access.situation(connection, { ...place, address: this.#address });
    const situation = {
      ...usual,
      standing: sender?.standing ?? "stranger",
      ...(isOwnCommand && { pause: undefined }),
    };
    const verdict = admit(situation, reading.isAddressed);
    if (verdict.reason === "not-allowed" && !parts.allowlist.isSettled(connection.id)) {
      throw notYet("The allowlist");
    }

    const isMissing = inbound.body.kind === "missing" && verdict.action === "answer";
    const isHeld =
      verdict.action === "hold" &&
      inbound.body.kind !== "missing" &&
      parts.doorman.hasRoom(this.#known);
    const isWanted = verdict.action === "answer" || verdict.action === "keep" || isHeld;
    if (!this.#record(isMissing ? "missing" : verdict.reason) || !isWanted) return undefined;

    const person = sender ?? parts.people.add(connection.channel, inbound.sender);
    const rights = accessOf(situation);
    const role = "role" in rights && !situation.isListened ? rights.role : undefined;
    const heard = this.#heard();
    const chat = this.#chat(
      this.#isFromPhone && this.#kind === "person" ? undefined : person,
      role,
      heard,
    );
    if (isMissing) this.#alertMissing(chat);
    if (isHeld && "text" in inbound.body)
      parts.doorman.hold(chat, this.#entryFor(inbound.sender), inbound.body.text);

    // A held message is read only once its sender is admitted, so it is not outside content.
    const speaker = this.#speaker(person, isHeld ? "guest" : role);
    const event = reading.toEvent(speaker, agent, heard, verdict.action !== "keep");
    return event && { chat: chat.id, event: isHeld ? { ...event, isHeld } : event };
  }

  /** The owner has written in the assistant's place, from the phone. */
  #takeOver(reading: Reading, agent: string): Bound | undefined {
    const { directory, access, people } = this.parts;
    const { inbound } = this;
    const [chat, owner] = [this.#known, people.get(OWNER)];
    if (!chat || chat.kind === "self" || !owner || !access.clear(chat.id).route)
      return this.#drop("own-message");
    const event = reading.toEvent(this.#speaker(owner, "owner"), agent, this.#heard(), false);
    if (event?.kind !== "message") return event && { chat: chat.id, event };
    if (isAutomatic(inbound, chat.active_at)) return this.#drop("automatic");

    if (!this.#record("took-over")) return undefined;
    directory.update(chat.id, {
      quiet_until: Math.max(chat.quiet_until, inbound.at + TAKEOVER_MS),
    });
    return { chat: chat.id, event: { ...event, kind: "human", isSent: true } };
  }

  /** Has the command run in the speaker's own chat, so that nobody else sees its answer. */
  #carryHome(reading: Reading, sender: PersonRecord): Bound | undefined {
    const { access } = this.parts;
    const { command } = reading;
    if (!command || !this.#record("admitted")) return undefined;
    const meant = this.#chat(
      undefined,
      undefined,
      this.#known?.active_at ?? this.parts.directory.nextHeard(),
    );
    const home = access.homeOf(sender.id);
    const heading = access.onBehalfOf(
      sender.id,
      home,
      `${meant.id}/${this.inbound.key}`,
      this.inbound.at,
    );
    const rest = command.rest || `#${meant.id}`;
    return (
      heading && { chat: home, event: { ...heading, kind: "command", name: command.name, rest } }
    );
  }

  /** Finds or makes the chat, and brings it up to date. `person` is its other party, if they wrote. */
  #chat(person: PersonRecord | undefined, role: Role | undefined, heard: number): ChatRecord {
    const { directory, people } = this.parts;
    const { id: connection, channel } = this.connection;
    const party = { addresses: this.#addresses };
    const other =
      this.#kind === "group"
        ? null
        : (person ?? people.recognise(channel, party) ?? people.add(channel, party)).id;
    const { title } = this.inbound.chat;
    const details = {
      address: this.#address,
      title: title === undefined ? null : tidyName(title),
      person: other,
    };
    const chat =
      this.#known ??
      directory.add(this.#addresses, {
        ...details,
        connection,
        kind: this.#kind,
        parent: this.#parent?.id,
      });
    directory.refresh(chat, details);
    const isMembers = other !== null && role !== undefined && hasRole(role, "member");
    directory.update(chat.id, {
      active_at: Math.max(heard, chat.active_at),
      reader: isMembers && chat.reader !== other ? other : undefined,
    });
    return chat;
  }

  #speaker(person: PersonRecord, role: Role | undefined): Speaker {
    const { id, name, timezone } = this.parts.access.person(person, "guest");
    return { id, name, timezone, role, address: this.inbound.sender.addresses[0] ?? "" };
  }

  /** In a backlog, news of a join can overtake messages that were sent before it. */
  #heard(): number {
    const group = this.#kind === "group" ? (this.#known ?? this.#parent) : undefined;
    const joinedLater = group && this.parts.directory.firstJoinAfter(group, this.inbound.at);
    return joinedLater === undefined ? this.parts.directory.nextHeard() : joinedLater - 1;
  }

  /** A chat that is not known has no transcript to keep from anyone. */
  #noteJoins(members: Party[]): undefined {
    const { people, directory } = this.parts;
    const { channel } = this.connection;
    for (const party of this.#known ? members : []) {
      const member = people.recognise(channel, party) ?? people.add(channel, party);
      directory.noteJoin(this.#known?.id ?? "", member.id, directory.nextHeard(), this.inbound);
    }
  }

  /** False if the event was refused when it first came: that stands, whatever was allowed since. */
  #record(reason: Reason): boolean {
    const { key, sender } = this.inbound;
    const decision = {
      at: Date.now(),
      connection: this.connection.id,
      chat: this.#address,
      sender: sender.addresses[0],
      reason,
    };
    const first = this.parts.decisions.record(key, decision);
    return first === reason || PASSED_ON.has(first);
  }

  #drop(reason: Reason): undefined {
    this.#record(reason);
  }

  get #address(): string {
    return this.#addresses[0] ?? "";
  }

  /** Two of a workspace's numbers can share a chat, and one must not answer or obey the other. */
  #isFromOtherConnection(name: string): boolean {
    const { connections, access } = this.parts;
    const { sender, body } = this.inbound;
    const isSigned = "text" in body && body.text.startsWith(`${name}:`);
    return connections.all().some((other) => {
      const isSender =
        other.id !== this.connection.id && other.self?.some((it) => sender.addresses.includes(it));
      return isSender && (isSigned || !access.isOwnersAccount(other));
    });
  }

  /** What the owner can type to name someone. */
  #entryFor({ addresses }: Party): string {
    const { linking } = this.parts.channels.of(this.connection.channel);
    const number = addresses.map((it) => linking?.display(it)).find((it) => it?.startsWith("+"));
    return number?.replaceAll(" ", "") ?? addresses[0] ?? "";
  }

  #alertMissing(chat: ChatRecord): void {
    const text =
      `A message from ${literal(this.parts.access.nameOf(chat.id))} never reached me, so it is ` +
      "unanswered. You can read it on the linked phone.";
    this.parts.alerts.raise({ topic: `missing/${chat.id}`, text, oncePerMs: HOUR });
  }
}

/** The reasons with which an event reached its chat, which then recognises its repeats. */
const PASSED_ON = new Set<Reason>([
  "admitted",
  "not-addressed",
  "paused",
  "taken-over",
  "listening",
]);

/** The sender tries again, so a verdict is never given on half the facts. */
function notYet(what: string): Refusal {
  return new Refusal("unavailable", `${what} is not known yet.`);
}
