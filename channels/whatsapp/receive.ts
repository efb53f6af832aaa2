import type { Attachment, Body, Inbound } from "../../core/channel.ts";
import {
  cardDetails,
  describeAttachment,
  describeContact,
  describePlace,
  describeUnread,
} from "../describe.ts";
import { type WhatsAppContent, WhatsAppEvent } from "./wire.ts";

export function receive(payload: unknown): Inbound | undefined {
  const event = WhatsAppEvent.parse(payload);
  const { id, at, self, chat, title, sender, name, quote, forwarded } = event;
  const body = bodyOf(event.content);
  if ("text" in body && !body.text.trim()) return undefined;

  const isGroup = chat.some((jid) => jid.endsWith("@g.us"));
  // Senders choose their own ids, so in a group two may pick the same one.
  const key = isGroup ? `${id}/${sender.find((jid) => jid.endsWith("@lid")) ?? sender[0]}` : id;
  return {
    key: body.kind === "missing" ? `missing/${key}` : key,
    ref: id,
    at,
    self,
    chat: { addresses: chat, audience: isGroup ? "group" : "person", title },
    sender: { addresses: sender, name },
    body,
    mentions: event.mentions?.map((addresses) => ({
      addresses,
      token: `@${addresses[0]?.split("@")[0]}`,
    })),
    quote: quote && {
      ref: quote.id,
      sender: quote.sender && { addresses: quote.sender },
      isOwn: quote.sentByHost,
      text: quote.content ? textOf(quote.content) : "",
      attachment: quote.content && attachmentOf(quote.content),
    },
    forwarded,
    isAutomatic: event.automatic,
  };
}

function bodyOf(content: WhatsAppContent): Body {
  switch (content.type) {
    case "edit":
      return { kind: "edit", target: content.target, text: content.text };
    case "delete":
      return { kind: "delete", target: content.target };
    case "joined":
      return { kind: "joined", members: content.members.map((addresses) => ({ addresses })) };
    case "missing":
      return { kind: "missing" };
    default:
      return {
        kind: "message",
        text: textOf(content),
        ...(content.type !== "text" && { isShared: true, attachment: attachmentOf(content) }),
      };
  }
}

function textOf(content: WhatsAppContent): string {
  switch (content.type) {
    case "text":
    case "edit":
      return content.text;
    case "location":
      return describePlace(content);
    case "contacts":
      return content.cards
        .map(({ name, vcard }) => describeContact(name, cardDetails(vcard)))
        .join("\n");
    case "media": {
      const attachment = attachmentOf(content);
      return attachment
        ? describeAttachment(attachment, content.caption)
        : describeUnread(content.media.type, content.caption);
    }
    case "other":
      return describeUnread(content.what);
    default:
      return "";
  }
}

function attachmentOf(content: WhatsAppContent): Attachment | undefined {
  if (content.type !== "media") return undefined;
  const { media, isVoiceNote, fileName: name, mime, size } = content;
  if (media.type === "video" || media.type === "sticker") return undefined;
  return { kind: isVoiceNote ? "voice" : media.type, name, mime, size, source: media };
}
