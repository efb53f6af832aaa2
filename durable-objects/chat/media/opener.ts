import type { Route } from "../../../core/channel.ts";
import type { Actor } from "../../../core/policy/actor.ts";
import { isRefusal, Refusal } from "../../../core/refusal.ts";
import { SECOND, sleep } from "../../../core/time/wait.ts";
import type { Attached } from "../../../core/turn/attached.ts";
import { MEDIA_LIMITS } from "../../../features/media/limits.ts";
import type { Parts } from "../parts.ts";
import type { OpenTurn } from "../turns.ts";
import { showTyping } from "../typing.ts";
import { inWords, TRANSCRIBED } from "./arriving.ts";
import { earlierFiles } from "./earlier-files.ts";
import { readFile } from "./reader.ts";
import { TurnFiles } from "./turn-files.ts";

/** Counted before each try, so that a file which crashes the object is given up on. */
const MAX_TRIES = 4;
const RETRY_MS = 2 * SECOND;

/** Reads a turn's files before the model is asked. Messages that come meanwhile join the turn. */
export class Opener {
  readonly #files: TurnFiles;

  constructor(
    private readonly parts: Parts,
    private readonly turn: OpenTurn,
    private readonly signal: AbortSignal,
  ) {
    this.#files = new TurnFiles(parts, turn.id);
  }

  /** Adds the files that came just before the question, and says whether any is yet to be read. */
  gather(actor: Actor): boolean {
    const { parts, turn } = this;
    if (!parts.files.hasAny || turn.job) return false;
    const known = this.#files.all();
    const earlier = earlierFiles(parts, turn, actor, known);
    this.#files.add(earlier.filter(({ id }) => !known.some((it) => it.id === id)));
    return this.#next() !== undefined;
  }

  /** Goes on until each file is read or has a problem, or the invocation's calls run short. */
  async open(route: Route): Promise<void> {
    const stopTyping = showTyping(this.parts, route);
    try {
      while (this.parts.scheduler.mayContinue()) {
        this.signal.throwIfAborted();
        const file = this.#next();
        const pauseMs = this.#albumEnd() - Date.now();
        if (file) await this.#try(file);
        else if (pauseMs > 0) await sleep(pauseMs, this.signal);
        else return;
      }
    } finally {
      stopTyping();
    }
  }

  #next(): Attached | undefined {
    return this.#files
      .messages()
      .filter(({ kind, person }) => kind === "said" || person === this.turn.speaker)
      .flatMap(({ entry }) => entry.files ?? [])
      .find(({ shown, problem }) => !shown && !problem);
  }

  /** While the newest message is a photo or a file, another may be on its way. */
  #albumEnd(): number {
    const last = this.#files
      .messages()
      .at(-1)
      ?.entry.files?.find((it) => !it.from && !it.isSpeech);
    const heard = last && this.parts.files.get(last.id)?.heard;
    if (heard === undefined) return 0;
    return Math.min(heard + MEDIA_LIMITS.albumPauseMs, this.turn.heard + MEDIA_LIMITS.albumMs);
  }

  async #try(attached: Attached): Promise<void> {
    const { files, turns } = this.parts;
    const { id } = attached;
    const began = Date.now();
    try {
      await this.#read(attached);
      files.clearTries(id);
    } catch (error) {
      if (!isRefusal(error)) throw error;
      const mayPass =
        error.code === "unavailable" && (files.get(id)?.tries ?? Infinity) < MAX_TRIES;
      if (mayPass && Date.now() - began < MEDIA_LIMITS.downloadMs)
        await sleep(RETRY_MS, this.signal);
      else {
        this.#files.update(id, { problem: error.message });
        files.clearTries(id);
      }
    }
    const turn = turns.open;
    if (turn?.id !== this.turn.id) return;
    turns.save({ ...turn, attempts: 1, openingMs: (turn.openingMs ?? 0) + Date.now() - began });
  }

  async #read({ id, isSpeech }: Attached): Promise<void> {
    const { parts, turn, signal } = this;
    const file = parts.files.noteTry(id);
    if (!file) throw new Refusal("gone", "It was deleted.");
    if (file.tries > MAX_TRIES) throw new Refusal("gone", "Reading it failed again and again.");
    if (this.#files.all().filter(({ shown }) => shown).length >= MEDIA_LIMITS.filesPerTurn) {
      throw new Refusal("too_many", `I can read ${MEDIA_LIMITS.filesPerTurn} files at a time.`);
    }
    if ((parts.turns.open?.openingMs ?? 0) > MEDIA_LIMITS.openingMs) {
      throw new Refusal("gone", "The files before it took too long.");
    }
    const reading = await readFile(parts, file, { payer: { person: turn.speaker }, signal });
    if ("imageBytes" in reading) {
      this.#files.checkRoomFor(id, reading.imageBytes);
      this.#files.update(id, { shown: "image" });
    } else if (isSpeech) this.#putInWords(id, reading.text);
    else this.#files.update(id, { shown: "text" });
  }

  /** From here on, a voice note is a message like any other. */
  #putInWords(id: number, words: string): void {
    const message = this.#files.holding(id);
    if (!message) return;
    const { transcript, chronicle } = this.parts;
    const { entry, ref, person } = message;
    const note = [entry.note, TRANSCRIBED].filter(Boolean).join("; ");
    const files = entry.files?.filter((it) => it.id !== id);
    transcript.replace(message, { ...entry, text: inWords(entry.text, words), note, files });
    chronicle.revise(ref ?? "", person ?? undefined, `${entry.text}\n${words}`);
  }
}
