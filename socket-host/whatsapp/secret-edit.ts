import { createDecipheriv, hkdfSync } from "node:crypto";
import { proto } from "@whiskeysockets/baileys";

const TAG_BYTES = 16;

type Sealed = proto.Message.ISecretEncryptedMessage;

export function isSecretEdit(sealed: Sealed | null | undefined): sealed is Sealed {
  return sealed?.secretEncType === proto.Message.SecretEncryptedMessage.SecretEncType.MESSAGE_EDIT;
}

/**
 * Opens an edit that is encrypted under the original message's secret, and returns it as a classic
 * one. The key also covers the author's address, in whichever form their phone used.
 */
export function openSecretEdit(
  sealed: Sealed,
  secret: Uint8Array,
  author: string[],
): proto.IMessage | undefined {
  const key = sealed.targetMessageKey;
  const pairs = author.flatMap((original) => author.map((editor) => original + editor));
  for (const pair of pairs) {
    const info = `${key?.id}${pair}Message Edit`;
    const opened = decrypt(sealed, secret, info);
    if (!opened) continue;
    // The target is the one that the key was bound to, whatever the content names.
    const editedMessage = opened.protocolMessage?.editedMessage ?? opened;
    const type = proto.Message.ProtocolMessage.Type.MESSAGE_EDIT;
    return { protocolMessage: { type, key, editedMessage } };
  }
  return undefined;
}

function decrypt(sealed: Sealed, secret: Uint8Array, info: string): proto.Message | undefined {
  const { encPayload, encIv } = sealed;
  if (!encPayload || !encIv) return undefined;
  try {
    const key = Buffer.from(hkdfSync("sha256", secret, "", info, 32));
    const decipher = createDecipheriv("aes-256-gcm", key, encIv, { authTagLength: TAG_BYTES });
    decipher.setAuthTag(encPayload.subarray(-TAG_BYTES));
    const start = decipher.update(encPayload.subarray(0, -TAG_BYTES));
    return proto.Message.decode(Buffer.concat([start, decipher.final()]));
  } catch {
    // Not this key, or not a well-formed edit.
    return undefined;
  }
}
