import { createDecipheriv, createHash, createHmac, randomUUID } from "node:crypto";
import { writeFileSync } from "node:fs";
import { type FileHandle, open, unlink } from "node:fs/promises";
import { join } from "node:path";
import { Readable } from "node:stream";
import { getMediaKeys, type MediaDecryptionKeyInfo } from "@whiskeysockets/baileys";
import type { WhatsAppMedia } from "../../channels/whatsapp/wire.ts";
import type { SizedStream } from "../answer.ts";

const MAC_BYTES = 10;
const KEY_BYTES = 32;
const CHUNK_BYTES = 64 * 1024;

/**
 * An attachment as WhatsApp serves it, still encrypted, in a file that has no name. All of it must
 * be checked before any is passed on, and a large one would not fit in memory beside the sockets.
 */
export class SealedFile {
  readonly #handle: FileHandle;
  #size = 0;

  static async create(folder: string): Promise<SealedFile> {
    const path = join(folder, `download-${randomUUID()}`);
    const handle = await open(path, "wx+", 0o600);
    await unlink(path);
    return new SealedFile(handle);
  }

  private constructor(handle: FileHandle) {
    this.#handle = handle;
  }

  append(chunk: Buffer): void {
    writeFileSync(this.#handle.fd, chunk);
    this.#size += chunk.length;
  }

  /** The plaintext, whose end closes the file. Undefined if it is not what `media` announced. */
  async unseal(media: WhatsAppMedia): Promise<SizedStream | undefined> {
    const mediaKey = Buffer.from(media.mediaKey, "base64");
    if (mediaKey.length !== KEY_BYTES || this.#size <= MAC_BYTES) return undefined;
    const keys = await getMediaKeys(mediaKey, media.type);
    if (!(await this.#hasMac(keys))) return undefined;

    const sha256 = createHash("sha256");
    let length = 0;
    for await (const chunk of this.#plaintext(keys)) {
      sha256.update(chunk);
      length += chunk.length;
    }
    if (sha256.digest("base64") !== media.fileSha256) return undefined;
    const stream = Readable.from(this.#plaintext(keys), { objectMode: false });
    return { stream: stream.once("close", () => void this.close()), length };
  }

  close(): Promise<void> {
    return this.#handle.close();
  }

  async #hasMac({ macKey, iv }: MediaDecryptionKeyInfo): Promise<boolean> {
    const hmac = createHmac("sha256", macKey ?? "").update(iv);
    for await (const chunk of this.#ciphertext()) hmac.update(chunk);
    const given = Buffer.alloc(MAC_BYTES);
    await this.#handle.read(given, 0, MAC_BYTES, this.#size - MAC_BYTES);
    return hmac.digest().subarray(0, MAC_BYTES).equals(given);
  }

  /** The padding is cut by hand, so that a malformed one fails the hash instead of throwing. */
  async *#plaintext({ cipherKey, iv }: MediaDecryptionKeyInfo): AsyncGenerator<Buffer> {
    const decipher = createDecipheriv("aes-256-cbc", cipherKey, iv).setAutoPadding(false);
    let held: Buffer | undefined;
    for await (const chunk of this.#ciphertext()) {
      if (held) yield held;
      held = decipher.update(chunk);
    }
    if (held) yield held.subarray(0, held.length - (held.at(-1) ?? 0));
  }

  /** Each chunk is overwritten by the next. */
  async *#ciphertext(): AsyncGenerator<Buffer> {
    const buffer = Buffer.alloc(CHUNK_BYTES);
    const end = this.#size - MAC_BYTES;
    for (let start = 0; start < end; start += CHUNK_BYTES) {
      const length = Math.min(CHUNK_BYTES, end - start);
      const { bytesRead } = await this.#handle.read(buffer, 0, length, start);
      yield buffer.subarray(0, bytesRead);
    }
  }
}
