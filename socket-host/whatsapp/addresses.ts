import { jidDecode } from "@whiskeysockets/baileys";
import type { KeyStore } from "./key-store.ts";

const SERVERS: Record<string, string> = {
  "s.whatsapp.net": "s.whatsapp.net",
  "c.us": "s.whatsapp.net",
  hosted: "s.whatsapp.net",
  lid: "lid",
  "hosted.lid": "lid",
  "g.us": "g.us",
};

/** A person's or group's JID without its device. Undefined for a bot, broadcast or newsletter. */
export function plainJid(jid: string | null | undefined): string | undefined {
  const { user = "", server = "" } = jidDecode(jid ?? undefined) ?? {};
  return Object.hasOwn(SERVERS, server) && /^[\d-]{1,40}$/.test(user)
    ? `${user}@${SERVERS[server]}`
    : undefined;
}

export const isGroup = (jid: string): boolean => jid.endsWith("@g.us");
export const isLid = (jid: string): boolean => jid.endsWith("@lid");

function userOf(jid: string): string {
  return jid.slice(0, jid.indexOf("@"));
}

/** Pairs people's LIDs with their numbers, from what WhatsApp has disclosed. Takes plain JIDs. */
export class Addresses {
  readonly #store: KeyStore;
  /** The linked account: number, then LID. */
  self: string[] = [];

  constructor(store: KeyStore) {
    this.#store = store;
  }

  isSelf(jid: string | undefined): boolean {
    return jid !== undefined && this.self.includes(jid);
  }

  /** `jid` and its other form: the one that came with it, or else the one on record. */
  party(jid: string, given?: string): string[] {
    if (isGroup(jid)) return [jid];
    if (this.isSelf(jid)) return [jid, ...this.self.filter((own) => own !== jid)];
    const other = this.#canPair(jid, given) ? given : this.#onRecord(jid);
    return this.#canPair(jid, other) ? [jid, other] : [jid];
  }

  same(one: string, other: string): boolean {
    return one === other || this.party(one).includes(other);
  }

  /** Compared by whole JID: a LID with the digits of someone's number is not that person. */
  #canPair(jid: string, other: string | undefined): other is string {
    return !!other && !isGroup(other) && isLid(other) !== isLid(jid) && !this.isSelf(other);
  }

  /** Reads Baileys' records directly, since its own look-up may ask the network. */
  #onRecord(jid: string): string | undefined {
    const key = isLid(jid) ? `${userOf(jid)}_reverse` : userOf(jid);
    const user = this.#store.read<string>("lid-mapping", key);
    return user && plainJid(`${user}@${isLid(jid) ? "s.whatsapp.net" : "lid"}`);
  }
}
