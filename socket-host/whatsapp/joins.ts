import {
  type BinaryNode,
  getBinaryNodeChild,
  getBinaryNodeChildren,
} from "@whiskeysockets/baileys";
import type { WhatsAppEvent } from "../../channels/whatsapp/wire.ts";
import type { Account } from "./account.ts";
import { plainJid } from "./addresses.ts";

/** The event for a group's notice that people were added to it, or joined by its link. */
export function joinOf(
  stanza: BinaryNode,
  { self }: Account["addresses"],
): WhatsAppEvent | undefined {
  const { id, from, t } = stanza.attrs;
  const group = plainJid(from);
  const members = getBinaryNodeChildren(getBinaryNodeChild(stanza, "add"), "participant")
    .map(({ attrs }) =>
      [attrs.jid, attrs.phone_number ?? attrs.lid].flatMap((jid) => plainJid(jid) ?? []),
    )
    .filter((party) => party.length > 0);
  const [sender] = members;
  if (!id || !group || !sender) return undefined;
  const at = Number(t) * 1000 || Date.now();
  return { id, at, self, chat: [group], sender, content: { type: "joined", members } };
}
