import type { Inbound } from "../../core/channel.ts";
import type { ChatEvent, Delivery } from "../../core/delivery.ts";
import { tidyName } from "../../core/policy/addressing.ts";
import { accessOf, admit, type Reason } from "../../core/policy/admission.ts";
import { Refusal } from "../../core/refusal.ts";
import { literal } from "../../core/reply/literal.ts";
import { HOUR } from "../../core/time/wait.ts";
import type { ChatRecord } from "../../features/chats/directory.ts";
import type { Connection } from "../../features/connections/connections.ts";
import { OWNER } from "../../features/people/people.ts";
import type { Parts } from "./parts.ts";
import { Reading } from "./reading.ts";

export interface Admitted extends Delivery {
  chat: string;
}

export async function admitAll(parts: Parts, id: string, events: Inbound[]): Promise<Admitted[]> {
  if (!parts.connections.find(id)) throw new Refusal("gone", "There is no such connection.");
  for (const { self } of events) parts.connections.linkedAs(id, self);
  if (!parts.allowlist.isSettled(id)) await parts.scheduler.finish(parts.allowlist);

  const byChat = new Map<string, ChatEvent[]>();
  for (const event of events) {
    const inbound = { ...event, at: Math.min(Math.max(event.at, 0), Date.now()) };
    const connection = parts.connections.find(id);
    const { chat, event: admitted } = (connection && admitOne(parts, connection, inbound)) ?? {};
    if (chat && admitted) byChat.set(chat, [...(byChat.get(chat) ?? []), admitted]);
  }
  return Array.from(byChat, ([chat, admitted]) => ({ chat, ...parts.deliveryOf(admitted) }));
}

function admitOne(
  parts: Parts,
  connection: Connection,
  inbound: Inbound,
): { chat: string; event: ChatEvent } | undefined {
  const { people, directory, access } = parts;
  const { channel, self = [] } = connection;
  const isLinkedAccount = (addresses: string[]): boolean =>
    addresses.some((it) => self.includes(it));
  const isGroup = inbound.chat.audience === "group";
  const kind = isGroup ? "group" : isLinkedAccount(inbound.chat.addresses) ? "self" : "person";
  const addresses = [...new Set([...inbound.chat.addresses, ...(kind === "self" ? self : [])])];
  const [address = ""] = addresses;

  const known = directory.find(connection.id, addresses, inbound.at);
  if (inbound.body.kind === "moved") return undefined;
  if (inbound.body.kind === "joined") {
    // A chat that is not known has no transcript to keep from anyone.
    for (const party of known ? inbound.body.members : []) {
      const member = people.recognise(channel, party) ?? people.add(channel, party);
      directory.noteJoin(known?.id ?? "", member.id, access.nextHeard(), inbound);
    }
    return undefined;
  }
  if (isGroup && self.length === 0) throw notYet("The connection's own address");
  const record = (reason: Reason): Reason => {
    const [sender] = inbound.sender.addresses;
    const decision = { at: Date.now(), connection: connection.id, chat: address, sender, reason };
    return parts.decisions.record(inbound.key, decision);
  };
  const drop = (reason: Reason): undefined => void record(reason);

  const isFromPhone = isLinkedAccount(inbound.sender.addresses);
  if (isFromPhone && (kind === "person" || !access.isOwnersAccount(connection))) {
    return drop("own-message");
  }
  // A chat with oneself is recognised by both its ends.
  if (kind === "self" && !isFromPhone) return drop("not-allowed");
  const sender = people.recognise(
    channel,
    isFromPhone ? { ...inbound.sender, person: OWNER } : inbound.sender,
  );
  const parent = inbound.chat.parent
    ? directory.find(connection.id, [inbound.chat.parent])
    : undefined;
  const place = {
    kind,
    address,
    allowed: known?.allowed ?? 0,
    parent: parent?.id ?? null,
  } as const;
  const situation = {
    ...access.situation(connection, place),
    standing: sender?.standing ?? "stranger",
  };
  const agent = access.agentOf(known ?? parent);
  const reading = new Reading(parts, connection, inbound, agent.name);

  if (isFromOtherConnection(parts, connection, inbound, agent.name)) return drop("own-message");

  const verdict = admit(situation, reading.isAddressed);
  if (verdict.reason === "not-allowed" && !parts.allowlist.isSettled(connection.id)) {
    throw notYet("The allowlist");
  }
  const isMissing = inbound.body.kind === "missing" && verdict.action === "answer";
  const reason = isMissing ? "missing" : verdict.reason;
  // What was refused stays refused when it comes again, whatever has been allowed since.
  const first = record(reason);
  const wasRefused = first !== reason && first !== "admitted" && first !== "not-addressed";
  if (verdict.action === "drop" || wasRefused) return undefined;

  const person = sender ?? people.add(channel, inbound.sender);
  const title = inbound.chat.title === undefined ? null : tidyName(inbound.chat.title);
  const details = { address, title, person: isGroup ? null : person.id };
  const chat =
    known ?? directory.add(addresses, { ...place, ...details, connection: connection.id });
  directory.refresh(chat, details);
  if (isMissing) alertMissing(parts, chat);

  const rights = accessOf(situation);
  const { id, name, timezone } = access.person(person, "guest");
  const role = "role" in rights ? rights.role : undefined;
  const speaker = { id, name, timezone, role, address: inbound.sender.addresses[0] ?? "" };
  // In a backlog, news of a join can overtake messages that were sent before it.
  const joinedLater = isGroup ? directory.firstJoinAfter(chat, inbound.at) : undefined;
  const heard = joinedLater === undefined ? access.nextHeard() : joinedLater - 1;
  const event = reading.toEvent(speaker, agent.id, heard, verdict.action === "answer");
  return event && { chat: chat.id, event };
}

/** Two of a workspace's numbers can share a chat, and one must not answer or obey the other. */
function isFromOtherConnection(
  { connections, access }: Parts,
  own: Connection,
  inbound: Inbound,
  name: string,
): boolean {
  const { sender, body } = inbound;
  const isSigned = "text" in body && body.text.startsWith(`${name}:`);
  return connections.all().some((other) => {
    const isSender = other.id !== own.id && other.self?.some((it) => sender.addresses.includes(it));
    return isSender && (isSigned || !access.isOwnersAccount(other));
  });
}

function alertMissing({ alerts, access }: Parts, chat: ChatRecord): void {
  const text =
    `A message from ${literal(access.nameOf(chat.id))} never reached me, so it is ` +
    "unanswered. You can read it on the linked phone.";
  alerts.raise({ topic: `missing/${chat.id}`, text, oncePerMs: HOUR });
}

/** The sender tries again, so a verdict is never given on half the facts. */
function notYet(what: string): Refusal {
  return new Refusal("unavailable", `${what} is not known yet.`);
}
