import type { WASocket } from "@whiskeysockets/baileys";
import type { WhatsAppMedia } from "../../channels/whatsapp/wire.ts";
import { faultOf, log } from "../../core/log.ts";
import { Refusal, type SizedStream } from "../answer.ts";
import { Turnstile, within } from "../waiting.ts";
import { isGroup } from "./addresses.ts";
import type { MediaServer } from "./media-server.ts";
import { SealedFile } from "./sealed-file.ts";

const EXPIRED = new Set([403, 404, 410]);

/** Shared by all of a process's numbers. */
const downloads = new Turnstile(4);

export interface DownloadOptions {
  server: MediaServer;
  folder: string;
  connectedSocket(): Promise<WASocket>;
  reuploadWaitMs: number;
}

/** Fetches, checks and decrypts an attachment. Baileys' own download accepts corrupted bytes. */
export async function download(
  media: WhatsAppMedia,
  options: DownloadOptions,
): Promise<SizedStream> {
  const file = await fetchFile(media, options);
  if (file) return file;
  const directPath = await askForReupload(media, options);
  const again = directPath && (await fetchFile({ ...media, directPath }, options));
  if (again) return again;
  throw new Refusal(410, "expired", "The file has expired, and the phone did not upload it again");
}

/** Resolves with undefined if the server no longer has it. */
async function fetchFile(
  media: WhatsAppMedia,
  { server, folder }: DownloadOptions,
): Promise<SizedStream | undefined> {
  const url = server.locate(media);
  return downloads.run(async () => {
    const file = await SealedFile.create(folder);
    let plaintext: SizedStream | undefined;
    try {
      const { status } = await server.get(url, (chunk) => file.append(chunk));
      if (EXPIRED.has(status)) return undefined;
      if (status !== 200) throw new Refusal(502, "download-failed", `WhatsApp answered ${status}`);
      plaintext = await file.unseal(media);
      if (!plaintext) throw new Refusal(422, "corrupt", "The file does not match its message");
      return plaintext;
    } finally {
      if (!plaintext) await file.close();
    }
  });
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
