import {
  type BinaryNode,
  getBinaryNodeChild,
  getBinaryNodeChildren,
  isJidBot,
  isJidBroadcast,
  isJidStatusBroadcast,
} from "@whiskeysockets/baileys";
import { type Addresses, isGroup, isLid, plainJid } from "./addresses.ts";

const MAX_ID_LENGTH = 128;

export function isMessageId(id: string | null | undefined): id is string {
  return !!id && id.length <= MAX_ID_LENGTH;
}

/** Senders choose their own ids, so only all three together name a message. */
export interface MessageKey {
  id: string;
  chat: string;
  sender: string;
}

/** What a stanza says about a message before it is decrypted. */
export interface Envelope {
  key: MessageKey;
  chat: string[];
  sender: string[];
  fromMe: boolean;
  at: number;
  name: string | undefined;
}

/**
 * Reads who wrote to whom from the stanza itself. Baileys' message key cannot be used for that: it
 * files what the owner asks Meta AI under the owner's own chat. Undefined for a status, newsletter,
 * bot or housekeeping between the account's devices.
 */
export function envelopeOf(stanza: BinaryNode, addresses: Addresses): Envelope | undefined {
  const { id, from, participant, recipient, category, notify, t } = stanza.attrs;
  const isList = isJidBroadcast(from) && !isJidStatusBroadcast(from ?? "");
  const origin = plainJid(isList ? participant : from);
  if (!isMessageId(id) || !origin || category === "peer") return undefined;

  const sender = isGroup(origin) ? plainJid(participant) : origin;
  const fromMe = addresses.isSelf(sender);
  const isOutgoing = fromMe && !isGroup(origin);
  const chat = isOutgoing && recipient ? plainJid(recipient) : origin;
  if (!sender || !chat || (isList && fromMe)) return undefined;

  const given = (jid: string, ...prefixes: string[]): string | undefined => {
    const form = isLid(jid) ? "pn" : "lid";
    return plainJid(prefixes.map((prefix) => stanza.attrs[`${prefix}_${form}`]).find(Boolean));
  };
  const senders = addresses.party(sender, given(sender, "participant", "sender"));
  const chats =
    chat === sender ? senders : addresses.party(chat, given(chat, "peer_recipient", "recipient"));
  if (involvesBot(stanza, [...senders, ...chats], isOutgoing)) return undefined;

  const at = Number(t) > 0 ? Number(t) * 1000 : Date.now();
  return { key: { id, chat, sender }, chat: chats, sender: senders, fromMe, at, name: notify };
}

/** A business's automatic reply has a `<bot>` child too, and is an ordinary message. */
function involvesBot(stanza: BinaryNode, jids: string[], isOutgoing: boolean): boolean {
  return (
    jids.some((jid) => isJidBot(jid.replace("@s.whatsapp.net", "@c.us"))) ||
    getBinaryNodeChild(stanza, "enc")?.attrs.type === "msmsg" ||
    unavailableType(stanza) === "bot_unavailable_fanout" ||
    (isOutgoing && getBinaryNodeChild(stanza, "bot") !== undefined && !isAutomatic(stanza))
  );
}

/** Whether the business app wrote it by itself. The encrypted message has no field for that. */
export function isAutomatic(stanza: BinaryNode): boolean {
  const isBusinessBot = getBinaryNodeChild(stanza, "bot")?.attrs.biz_bot !== undefined;
  return isBusinessBot || getBinaryNodeChild(stanza, "automated") !== undefined;
}

/** WhatsApp withholds the content of these from linked devices. */
export function isWithheldViewOnce(stanza: BinaryNode): boolean {
  return unavailableType(stanza)?.startsWith("view_once") ?? false;
}

/** Reactions and poll votes ask that no gap be shown if they cannot be read. */
export function hidesFailure(stanza: BinaryNode): boolean {
  const payloads = getBinaryNodeChildren(stanza, "enc");
  const isHidden = payloads.some(({ attrs }) => attrs["decrypt-fail"] === "hide");
  return isHidden || stanza.attrs.type === "reaction";
}

export function ciphertextsOf(stanza: BinaryNode): Uint8Array[] {
  const payloads = getBinaryNodeChildren(stanza, "enc").map(({ content }) => content);
  return payloads.filter((content) => content instanceof Uint8Array);
}

/**
 * Baileys takes the first alternative address on a stanza to be the chat's, and records the pair.
 * On what the owner writes to others, that would give someone else the owner's address or the
 * reverse, and move their Signal sessions with it. So only the one that is the chat's stays.
 */
export function dropMisleadingAddresses({ attrs }: BinaryNode, addresses: Addresses): void {
  const from = plainJid(attrs.from);
  if (!from || !addresses.isSelf(from) || !attrs.recipient) return;
  const recipient = plainJid(attrs.recipient);
  delete attrs.sender_pn;
  delete attrs.sender_lid;
  if (recipient && isLid(recipient) && isLid(from)) return;
  delete attrs.peer_recipient_pn;
  delete attrs.peer_recipient_lid;
}

function unavailableType(stanza: BinaryNode): string | undefined {
  return getBinaryNodeChild(stanza, "unavailable")?.attrs.type;
}
