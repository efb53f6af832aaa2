import type { WhatsAppLink } from "../../channels/whatsapp/wire.ts";
import type { LinkContext } from "../channel.ts";
import type { Addresses } from "./addresses.ts";
import type { Chats } from "./chats.ts";
import type { Contacts } from "./contacts.ts";
import type { Journal } from "./journal.ts";
import type { KeyStore } from "./key-store.ts";
import type { Restriction } from "./restriction.ts";
import type { SentLog } from "./sent-log.ts";

/** What belongs to one linked number and outlives its sockets. */
export interface Account {
  context: LinkContext;
  settings: WhatsAppLink;
  keys: KeyStore;
  addresses: Addresses;
  journal: Journal;
  sent: SentLog;
  chats: Chats;
  contacts: Contacts;
  restriction: Restriction;
}
