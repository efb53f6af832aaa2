import { Refusal } from "../../../core/refusal.ts";
import type { Attached, Contents } from "../../../core/turn/attached.ts";
import type { Said } from "../../../core/turn/entries.ts";
import { MEDIA_LIMITS } from "../../../features/media/limits.ts";
import type { Parts } from "../parts.ts";
import type { Located } from "../transcript.ts";
import { pieceOf } from "./reader.ts";

type Message = Located & { entry: Said };

/** The files on one turn's messages. The transcript holds how each fared, and never what is in it. */
export class TurnFiles {
  readonly #contents: Contents = new Map();

  constructor(
    private readonly parts: Parts,
    private readonly turn: number,
  ) {}

  messages(): Message[] {
    return this.parts.transcript
      .of(this.turn)
      .filter((it): it is Message => it.entry.role === "user");
  }

  all(): Attached[] {
    return this.messages().flatMap(({ entry }) => entry.files ?? []);
  }

  /** Puts files on the question, in place of any earlier word of them there. */
  add(files: Attached[]): void {
    const known = new Set(this.all().map(({ id }) => id));
    for (const file of files) if (known.has(file.id)) this.update(file.id, file);
    const fresh = files.filter(({ id }) => !known.has(id));
    const question = this.messages().find(({ kind }) => kind === "said");
    if (!question || fresh.length === 0) return;
    const { entry } = question;
    this.parts.transcript.replace(question, {
      ...entry,
      files: [...fresh, ...(entry.files ?? [])],
    });
  }

  update(id: number, change: Partial<Attached>): void {
    const message = this.holding(id);
    if (!message) return;
    const files = message.entry.files?.map((it) => (it.id === id ? { ...it, ...change } : it));
    this.parts.transcript.replace(message, { ...message.entry, files });
  }

  holding(file: number): Message | undefined {
    return this.messages().find(({ entry }) => entry.files?.some(({ id }) => id === file));
  }

  /** Refuses a picture for which the request has no room. */
  checkRoomFor(id: number, bytes: number): void {
    const { imagesPerTurn, imageBytesPerTurn } = MEDIA_LIMITS;
    const others = this.all().filter((it) => it.shown === "image" && it.id !== id);
    const total = others.reduce((sum, it) => sum + (this.parts.files.get(it.id)?.size ?? 0), bytes);
    if (others.length < imagesPerTurn && total <= imageBytesPerTurn) return;
    const most = `${imagesPerTurn} pictures, or ${imageBytesPerTurn / 2 ** 20} MB`;
    throw new Refusal("too_many", `I can look at ${most} of them, at a time.`);
  }

  /** Takes the pictures out of the request. False if it had none. */
  withdrawPictures(problem: string): boolean {
    const pictures = this.all().filter(({ shown }) => shown === "image");
    for (const { id } of pictures) this.update(id, { shown: undefined, problem });
    return pictures.length > 0;
  }

  /** What the model is shown of these files: the pictures, and the newest texts that fit. */
  async contentsOf(attached: Attached[]): Promise<Contents> {
    const contents: Contents = new Map();
    let room = MEDIA_LIMITS.charactersPerTurn;
    for (const { id, shown } of attached.toReversed()) {
      const mime = this.parts.files.get(id)?.mime;
      if (!shown || mime === undefined || (shown === "text" && room <= 0)) continue;
      const content = this.#contents.get(id) ?? (await this.#load(id, shown, mime));
      if (content === undefined) continue;
      if (shown === "text") room -= content.length;
      this.#contents.set(id, content);
      contents.set(id, content);
    }
    return contents;
  }

  async #load(id: number, shown: Attached["shown"], mime: string): Promise<string | undefined> {
    if (shown === "text") {
      const text = await this.parts.files.text(id);
      return text && pieceOf(text, id, 1);
    }
    const bytes = await this.parts.files.bytes(id);
    return bytes && `data:${mime};base64,${bytes.toBase64()}`;
  }
}
