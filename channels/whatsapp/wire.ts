/**
 * What the Worker and the socket host say about WhatsApp. Calls under `/connections/{id}`:
 *
 *   /send       WhatsAppSend      → SendResult
 *   /typing     WhatsAppTyping    → {}
 *   /lookup     WhatsAppLookup    → WhatsAppAccounts, or 503 while not connected
 *   /contacts   WhatsAppContactQuery → WhatsAppContacts, or 503 while not connected
 *   /download   WhatsAppMedia     → the verified bytes; docs/socket-host.md lists its refusals
 *
 * A JID here never has a device suffix. Where one party has a list of them, the first is the one
 * that the message used and the second is its other form, when WhatsApp has disclosed it.
 */
import * as z from "zod";

const Jid = z.string().regex(/^[\d-]{1,40}@(s\.whatsapp\.net|lid|g\.us)$/);
const Party = z.array(Jid).min(1).max(2);
const MessageId = z.string().min(1).max(128);

export const WhatsAppLink = z.object({
  channel: z.literal("whatsapp"),
  /**
   * What may leave the host. "self" is the linked number's chat with itself. "all" adds every other
   * chat, with what the phone's user writes there.
   */
  forward: z.enum(["self", "all"]),
  /** Chats that are forwarded whatever `forward` says, and to which nothing may be sent. */
  listen: z.array(Jid).optional(),
  /** Chats that are forwarded whatever `forward` says, and to which only approved sends may go. */
  errands: z.array(Jid).optional(),
  /** Digits of the number to pair by code, instead of by QR code. */
  pairingNumber: z.string().regex(/^\d+$/).optional(),
});
export type WhatsAppLink = z.infer<typeof WhatsAppLink>;

/** All that is needed to fetch, check and decrypt one attachment. Bytes are in base64. */
export const WhatsAppMedia = z.object({
  type: z.enum(["image", "video", "audio", "document", "sticker"]),
  url: z.string().optional(),
  directPath: z.string().optional(),
  mediaKey: z.string(),
  fileSha256: z.string(),
  /** The message that carried it, for asking the phone to upload it again. */
  message: z.object({ id: MessageId, chat: Jid, sender: Jid, fromMe: z.boolean() }),
});
export type WhatsAppMedia = z.infer<typeof WhatsAppMedia>;

export const WhatsAppContent = z.discriminatedUnion("type", [
  z.object({ type: z.literal("text"), text: z.string() }),
  z.object({
    type: z.literal("media"),
    media: WhatsAppMedia,
    caption: z.string().optional(),
    fileName: z.string().optional(),
    /** The type and the number of bytes, as the sender states them. */
    mime: z.string().optional(),
    size: z.number().optional(),
    isVoiceNote: z.boolean().optional(),
  }),
  z.object({
    type: z.literal("location"),
    latitude: z.number(),
    longitude: z.number(),
    name: z.string().optional(),
    address: z.string().optional(),
  }),
  z.object({
    type: z.literal("contacts"),
    cards: z.array(z.object({ name: z.string(), vcard: z.string() })),
  }),
  /** Sent by a person, in a form that is not read: "poll", "view-once message" and the like. */
  z.object({ type: z.literal("other"), what: z.string() }),
  z.object({ type: z.literal("edit"), target: MessageId, text: z.string() }),
  z.object({ type: z.literal("delete"), target: MessageId }),
  /** People were added to the group, or joined it. */
  z.object({ type: z.literal("joined"), members: z.array(Party) }),
  /** A message that was announced and whose content never came. It may still, under this id. */
  z.object({ type: z.literal("missing") }),
]);
export type WhatsAppContent = z.infer<typeof WhatsAppContent>;

export const WhatsAppEvent = z.object({
  id: MessageId,
  /** When it was sent, in epoch milliseconds. */
  at: z.number(),
  /** The linked account. For what the phone's user wrote, `sender` is this account. */
  self: Party,
  chat: Party,
  /** A group's subject. */
  title: z.string().optional(),
  sender: Party,
  /** What the sender calls themselves. */
  name: z.string().optional(),
  content: WhatsAppContent,
  mentions: z.array(Party).optional(),
  quote: z
    .object({
      id: MessageId,
      sender: Party.optional(),
      /** True if the host sent the quoted message, as opposed to the phone's user. */
      sentByHost: z.boolean(),
      content: WhatsAppContent.optional(),
    })
    .optional(),
  forwarded: z.boolean().optional(),
  /** The business app sent it by itself, as a greeting or an away message. */
  automatic: z.boolean().optional(),
});
export type WhatsAppEvent = z.infer<typeof WhatsAppEvent>;

const WhatsAppFile = z.object({
  kind: z.enum(["image", "voice", "document"]),
  name: z.string(),
  mime: z.string(),
  seconds: z.number().optional(),
  /** The bytes, in base64url. */
  data: z.string().min(1),
});
export type WhatsAppFile = z.infer<typeof WhatsAppFile>;

export const WhatsAppSend = z
  .object({
    /** The WhatsApp message id. The host repeats its verdict for an id that already has one. */
    id: MessageId,
    to: Jid,
    /** A file's caption may be empty. */
    text: z.string(),
    file: WhatsAppFile.optional(),
    quote: z.object({ id: MessageId, sender: Jid, text: z.string() }).optional(),
    /** Marks the chat unread afterwards, since a message to oneself raises no badge. */
    markUnread: z.boolean().optional(),
    /** The owner has approved this very message. */
    approved: z.boolean().optional(),
  })
  .refine(({ text, file }) => text || file, "A message needs a text or a file");
export type WhatsAppSend = z.infer<typeof WhatsAppSend>;

export const WhatsAppTyping = z.object({ to: Jid });
export type WhatsAppTyping = z.infer<typeof WhatsAppTyping>;

export const WhatsAppLookup = z.object({ numbers: z.array(z.string().regex(/^\d+$/)).max(20) });
export type WhatsAppLookup = z.infer<typeof WhatsAppLookup>;

/** For each number asked, the JIDs that its account is registered under: none if it has none. */
export const WhatsAppAccounts = z.record(z.string(), z.array(Jid));
export type WhatsAppAccounts = z.infer<typeof WhatsAppAccounts>;

export const WhatsAppContactQuery = z.object({ query: z.string() });
export type WhatsAppContactQuery = z.infer<typeof WhatsAppContactQuery>;

export const MAX_CONTACTS = 50;

/** The people and groups whose names hold the query, best first. A blank query finds nobody. */
export const WhatsAppContacts = z.array(z.object({ jid: Jid, name: z.string() })).max(MAX_CONTACTS);
export type WhatsAppContacts = z.infer<typeof WhatsAppContacts>;
