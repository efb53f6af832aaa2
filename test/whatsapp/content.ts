/** Messages as a phone builds them. */
import { createCipheriv, hkdfSync, randomBytes } from "node:crypto";
import { proto } from "@whiskeysockets/baileys";

const { Type } = proto.Message.ProtocolMessage;

export function edit(id: string, replacement: string | proto.IMessage): proto.IMessage {
  const editedMessage =
    typeof replacement === "string" ? { conversation: replacement } : replacement;
  return { protocolMessage: { type: Type.MESSAGE_EDIT, key: { id }, editedMessage } };
}

/** An edit in the newer format, encrypted with a key made from the original's secret. */
export function sealedEdit(
  id: string,
  text: string,
  secret: Buffer,
  author: string,
): proto.IMessage {
  const key = hkdfSync("sha256", secret, "", `${id}${author}${author}Message Edit`, 32);
  const encIv = randomBytes(12);
  const cipher = createCipheriv("aes-256-gcm", Buffer.from(key), encIv);
  const body = cipher.update(proto.Message.encode(edit(id, text)).finish());
  const encPayload = Buffer.concat([body, cipher.final(), cipher.getAuthTag()]);
  return {
    secretEncryptedMessage: { targetMessageKey: { id }, encIv, encPayload, secretEncType: 2 },
  };
}

export function deletion(id: string): proto.IMessage {
  return { protocolMessage: { type: Type.REVOKE, key: { id } } };
}

export function withContext(text: string, contextInfo: proto.IContextInfo): proto.IMessage {
  return { extendedTextMessage: { text, contextInfo } };
}

export function replyTo(quoted: { id: string; author: string; text?: string }, text: string) {
  const { id: stanzaId, author: participant, text: conversation } = quoted;
  return withContext(text, { stanzaId, participant, quotedMessage: { conversation } });
}

/** What stands for a mention in a message's text. */
export function tag(jid: string) {
  return `@${jid.split("@")[0]}`;
}
