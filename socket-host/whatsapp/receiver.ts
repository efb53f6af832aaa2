import {
  type BaileysEventMap,
  type BinaryNode,
  isJidBroadcast,
  type proto,
  type WAMessage,
  type WASocket,
} from "@whiskeysockets/baileys";
import type { WhatsAppEvent } from "../../channels/whatsapp/wire.ts";
import type { Account } from "./account.ts";
import { isGroup, isLid, plainJid } from "./addresses.ts";
import { timerOf, VIEW_ONCE } from "./content.ts";
import {
  ciphertextsOf,
  dropMisleadingAddresses,
  type Envelope,
  envelopeOf,
  hidesFailure,
  isWithheldViewOnce,
  type MessageKey,
} from "./envelope.ts";
import { eventOf, readMessage } from "./event.ts";
import { isForwarded } from "./filter.ts";
import type { Groups } from "./groups.ts";
import { joinOf } from "./joins.ts";
import { stanzaOf } from "./journal.ts";
import { ciphertextHash } from "./signal-repository.ts";

export const SELF_LANE = "self";

/**
 * Takes one socket's incoming messages from the wire, through the journal, to the spool. Those of
 * a chat that is not forwarded are left to Baileys, and their content never reaches the disk.
 */
export class Receiver {
  readonly #account: Account;
  readonly #socket: WASocket;
  readonly #groups: Groups;
  /** The journalled ciphertexts that wait for Baileys to decrypt them. */
  readonly #queued = new Set<string>();
  #latest = { hash: "", at: 0 };
  /** The ids of offline messages that have arrived and are not yet through Baileys. */
  readonly #backlog = new Set<string>();
  #hasWholeBacklog = false;

  constructor(account: Account, socket: WASocket, groups: Groups) {
    this.#account = account;
    this.#socket = socket;
    this.#groups = groups;

    socket.ws.prependListener("CB:message", (stanza: BinaryNode) => this.#arrive(stanza));
    // Before the server's own backlog, all of which is newer.
    socket.ws.prependListener("CB:success", () => {
      for (const entry of account.journal.open()) socket.ws.emit("CB:message", stanzaOf(entry));
    });
    socket.ws.prependListener("CB:notification,type:w:gp2", (stanza: BinaryNode) => {
      const event = joinOf(stanza, account.addresses);
      if (event && isForwarded(account, event.chat))
        account.context.forwarder.add(event.chat[0] ?? "", event);
    });
    socket.ws.on("CB:ib,,offline", () => {
      this.#hasWholeBacklog = true;
      this.#releaseIfDrained();
    });
  }

  /** Notes that a ciphertext is being decrypted. True if its stanza is in the journal. */
  claim(hash: string): boolean {
    this.#latest = { hash, at: Date.now() };
    return this.#queued.delete(hash);
  }

  /** A stub stands for a message that could not be decrypted, and leaves its entry open. */
  take(upsert: WAMessage): void {
    const { addresses, chats } = this.#account;
    const { message, messageStubType } = upsert;
    const key = keyOf(upsert, addresses.self[0]);
    if (key && message && !messageStubType) {
      // The owner may set a chat's timer too, in a message that is not forwarded.
      const timer = isGroup(key.chat) ? undefined : timerOf(message);
      if (timer !== undefined) chats.setTimer(addresses.party(key.chat), timer);
      this.#settle(key, message);
    }
    if (this.#backlog.delete(upsert.key.id ?? "")) this.#releaseIfDrained();
  }

  /** Keeps only names, who has written before, and whose messages disappear. */
  takeHistory(history: BaileysEventMap["messaging-history.set"]): void {
    const { addresses, chats, contacts, context } = this.#account;
    contacts.note(history.contacts, "history");
    const partyOf = (given: string | null | undefined): string[] => {
      const jid = plainJid(given);
      return jid && !isGroup(jid) ? addresses.party(jid) : [];
    };
    const incoming = history.messages.filter(({ key }) => !key.fromMe);
    context.database.transaction(() => {
      for (const jid of new Set(incoming.map(({ key }) => key.remoteJid))) {
        chats.noteWritten(partyOf(jid));
      }
      for (const { id, ephemeralExpiration } of history.chats) {
        if (ephemeralExpiration) chats.setTimer(partyOf(id), ephemeralExpiration);
      }
    });
  }

  /** Forwards as missing what arrived before `cutoff` and has no content. True if there was any. */
  giveUpBefore(cutoff: number): boolean {
    const { journal, addresses, context } = this.#account;
    // In a long backlog that is still moving, a message may just be waiting for its turn.
    const isWaiting = (hash: string): boolean =>
      this.#latest.at >= cutoff && (this.#queued.has(hash) || this.#latest.hash === hash);
    const overdue = journal.open().filter((entry) => {
      const stanza = entry.at < cutoff ? stanzaOf(entry) : undefined;
      return stanza && !hashesOf(stanza).some(isWaiting);
    });
    for (const entry of overdue) {
      const stanza = stanzaOf(entry);
      const envelope = stanza && !hidesFailure(stanza) && envelopeOf(stanza, addresses);
      context.database.transaction(() => {
        journal.markMissing(entry);
        if (!envelope || !this.#isWanted(envelope)) return;
        // Nobody else should be asked to repeat what the phone's user wrote.
        if (envelope.fromMe && !addresses.isSelf(envelope.key.chat)) return;
        this.#spool(envelope, eventOf(this.#account, envelope, { type: "missing" }));
      });
    }
    return overdue.length > 0;
  }

  #arrive(stanza: BinaryNode): void {
    const { addresses, journal, chats, context } = this.#account;
    const wasOffline = Boolean(stanza.attrs.offline);
    // Baileys handles offline stanzas one after another, and lets live ones overtake each other.
    stanza.attrs.offline = "1";
    dropMisleadingAddresses(stanza, addresses);

    const envelope = envelopeOf(stanza, addresses);
    if (!envelope || !this.#isWanted(envelope) || !journal.save(envelope.key, stanza)) return;
    const { id, chat } = envelope.key;
    for (const hash of hashesOf(stanza)) this.#queued.add(hash);

    // Taking Baileys' lock first has the subject at hand by the time the message is decrypted.
    if (isGroup(chat)) void this.#socket.messageMutex.mutex(() => this.#groups.loadSubject(chat));
    else if (!envelope.fromMe) chats.noteWritten(envelope.chat);

    // Baileys drops some of these without a word.
    if (isWithheldViewOnce(stanza)) return this.#settle(envelope.key, undefined);
    if (wasOffline) {
      this.#backlog.add(id);
      context.forwarder.hold(this.#laneOf(envelope));
    }
  }

  #isWanted({ key, chat, fromMe }: Envelope): boolean {
    const isEcho = fromMe && this.#account.sent.has(key.id);
    return !isEcho && isForwarded(this.#account, chat);
  }

  /** Only a message with a journalled stanza is forwarded, which history never has. */
  #settle(key: MessageKey, message: proto.IMessage | undefined): void {
    const account = this.#account;
    const { journal, addresses, keys } = account;
    const entry = journal.find(key);
    const stanza = entry && stanzaOf(entry);
    const envelope = stanza && envelopeOf(stanza, addresses);
    if (!envelope) return;

    const hashes = hashesOf(stanza);
    const reading = message
      ? readMessage(account, envelope, stanza, message)
      : { event: eventOf(account, envelope, VIEW_ONCE), secret: undefined };
    // A sender key can travel alone under the id of the message behind it, whose entry this is.
    if (!reading && hashes.some((hash) => keys.plaintext(hash) === undefined)) return;

    account.context.database.transaction(() => {
      for (const hash of hashes) keys.erasePlaintext(hash);
      if (!reading || !this.#isWanted(envelope)) return journal.forget(entry);
      this.#spool(envelope, reading.event);
      journal.finish(entry, reading.secret);
    });
  }

  #spool(envelope: Envelope, event: WhatsAppEvent): void {
    const title = this.#groups.subject(envelope.key.chat);
    this.#account.context.forwarder.add(this.#laneOf(envelope), { ...event, title });
  }

  #laneOf({ key, chat }: Envelope): string {
    return this.#account.addresses.isSelf(key.chat) ? SELF_LANE : (chat.find(isLid) ?? key.chat);
  }

  #releaseIfDrained(): void {
    const isDrained = this.#hasWholeBacklog && this.#backlog.size === 0;
    if (isDrained) this.#account.context.forwarder.release();
  }
}

function hashesOf(stanza: BinaryNode): string[] {
  return ciphertextsOf(stanza).map(ciphertextHash);
}

/** The key under which the message's stanza would be in the journal. */
function keyOf(upsert: WAMessage, self: string | undefined): MessageKey | undefined {
  const { id, remoteJid, fromMe } = upsert.key;
  const participant = plainJid(upsert.key.participant || upsert.participant);
  const chat = isJidBroadcast(remoteJid ?? "") ? participant : plainJid(remoteJid);
  const sender = fromMe ? self : chat && isGroup(chat) ? participant : chat;
  return id && chat && sender ? { id, chat, sender } : undefined;
}
