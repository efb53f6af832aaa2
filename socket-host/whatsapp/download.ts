import { createDecipheriv, createHmac, hash } from "node:crypto";
import { getMediaKeys, type WASocket } from "@whiskeysockets/baileys";
import type { WhatsAppMedia } from "../../channels/whatsapp/wire.ts";
import { faultOf, log } from "../../core/log.ts";
import { Refusal } from "../answer.ts";
import { within } from "../waiting.ts";
import { isGroup } from "./addresses.ts";
import { downloads, type MediaServer } from "./media-server.ts";

const MAC_BYTES = 10;
const KEY_BYTES = 32;
const EXPIRED = new Set([403, 404, 410]);

export interface DownloadOptions {
  server: MediaServer;
  connectedSocket(): Promise<WASocket>;
  reuploadWaitMs: number;
}

/** Fetches, checks and decrypts an attachment. Baileys' own download accepts corrupted bytes. */
export async function download(media: WhatsAppMedia, options: DownloadOptions): Promise<Buffer> {
  const file = await fetchFile(media, options.server);
  if (file) return file;
  const directPath = await askForReupload(media, options);
  const again = directPath && (await fetchFile({ ...media, directPath }, options.server));
  if (again) return again;
  throw new Refusal(410, "expired", "The file has expired, and the phone did not upload it again");
}

/** Resolves with undefined if the server no longer has it. */
async function fetchFile(media: WhatsAppMedia, server: MediaServer): Promise<Buffer | undefined> {
  const url = server.locate(media);
  return downloads.run(async () => {
    const { status, body } = await server.get(url);
    if (EXPIRED.has(status)) return undefined;
    if (status !== 200) throw new Refusal(502, "download-failed", `WhatsApp answered ${status}`);
    const file = await decrypt(media, body);
    if (file && hash("sha256", file, "base64") === media.fileSha256) return file;
    throw new Refusal(422, "corrupt", "The file does not match its message");
  });
}

/** Undefined if the bytes were not made with this key. */
async function decrypt(media: WhatsAppMedia, bytes: Buffer): Promise<Buffer | undefined> {
  const mediaKey = Buffer.from(media.mediaKey, "base64");
  if (mediaKey.length !== KEY_BYTES) return undefined;
  const { cipherKey, iv, macKey = "" } = await getMediaKeys(mediaKey, media.type);
  const ciphertext = bytes.subarray(0, -MAC_BYTES);
  const mac = createHmac("sha256", macKey).update(iv).update(ciphertext).digest();
  if (!mac.subarray(0, MAC_BYTES).equals(bytes.subarray(-MAC_BYTES))) return undefined;

  // In place, since a second copy of a large file would not fit beside twenty sockets.
  const decipher = createDecipheriv("aes-256-cbc", cipherKey, iv).setAutoPadding(false);
  const step = 64 * 1024;
  for (let start = 0; start < ciphertext.length; start += step) {
    decipher.update(ciphertext.subarray(start, start + step)).copy(ciphertext, start);
  }
  return ciphertext.subarray(0, ciphertext.length - (ciphertext.at(-1) ?? 0));
}

/** Resolves with the file's new path, or undefined if the phone cannot help. */
async function askForReupload(
  { type, mediaKey, message: { id, chat, sender, fromMe } }: WhatsAppMedia,
  options: DownloadOptions,
): Promise<string | undefined> {
  const socket = await options.connectedSocket();
  const file: { mediaKey: Buffer; directPath?: string } = {
    mediaKey: Buffer.from(mediaKey, "base64"),
  };
  const key = { id, remoteJid: chat, fromMe, participant: isGroup(chat) ? sender : undefined };
  const asking = socket.updateMediaMessage({ key, message: { [`${type}Message`]: file } });
  await within(options.reuploadWaitMs, asking).catch((error: unknown) => {
    log("warn", "host.reupload-failed", faultOf(error));
  });
  return file.directPath;
}
