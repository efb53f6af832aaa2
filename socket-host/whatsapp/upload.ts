import { generateWAMessageContent, type proto, type WASocket } from "@whiskeysockets/baileys";
import type { WhatsAppFile } from "../../channels/whatsapp/wire.ts";

const STALL_MS = 30_000;

/** Encrypts and uploads a file, and gives the message that points to it. */
export function upload(
  socket: WASocket,
  { kind, name, mime, seconds = 1, data }: WhatsAppFile,
  text: string,
): Promise<proto.IMessage> {
  const bytes = Buffer.from(data, "base64url");
  const caption = text || undefined;
  // Baileys would load a native library to work out any thumbnail, length or waveform not given.
  const content = {
    image: { image: bytes, caption, jpegThumbnail: "" },
    voice: { audio: bytes, ptt: true, seconds, waveform: new Uint8Array(64) },
    document: { document: bytes, caption, fileName: name },
  }[kind];
  return generateWAMessageContent(
    { ...content, mimetype: mime },
    { upload: socket.waUploadToServer, mediaUploadTimeoutMs: STALL_MS },
  );
}
