/**
 * Notices that the other side is a machine that answers whatever it is sent.
 *
 * Rounds that no person could produce add suspicion, and one human-looking round clears it. But a
 * fast stream, such as forwarded messages, looks the same. So before giving up on anyone, the
 * guard holds one reply back: a stream carries on meanwhile, while a machine waits and pounces.
 */
import { SECOND } from "../time/wait.ts";

export interface LoopWatch {
  suspicion: number;
  /** Fingerprints of the latest messages that followed a reply. */
  recent: number[];
  /** When the assistant last spoke, if nobody has since. */
  repliedAt?: number;
  /** How many further messages have followed the first since then. */
  unprompted?: number;
  /** Set once a reply has been held back as a test. */
  heldUntil?: number;
  isLooping?: boolean;
}

export interface Arrival {
  /** Absent for what nobody types: forwarded messages, attachments, places and cards. */
  text?: string;
  now: number;
  isOwner: boolean;
  isCommand?: boolean;
}

export const CALM: LoopWatch = { suspicion: 0, recent: [] };

const SUSPECT = 60;
const HOLD_MS = 3 * SECOND;
/** A message that was already on its way can land just after the held reply, but not two. */
const ROUNDS_AFTER_HOLD = 2;
/** Some bots answer with a few messages at a time. */
const MOST_UNPROMPTED = 3;
const FASTEST_TYPING_MS_PER_CHARACTER = 50;

export function watchArrival(watch: LoopWatch, arrival: Arrival): LoopWatch {
  const { repliedAt, heldUntil, unprompted = 0 } = watch;
  if (repliedAt === undefined) {
    if (watch.suspicion === 0) return watch;
    const outlastsHold = heldUntil !== undefined && arrival.now > heldUntil - HOLD_MS / 2;
    return outlastsHold || unprompted >= MOST_UNPROMPTED
      ? CALM
      : { ...watch, unprompted: unprompted + 1 };
  }

  const { text = "" } = arrival;
  const form = text.replace(/\d+/g, "");
  const prints = [fingerprint(text), fingerprint(form)];
  const recent = [...watch.recent.slice(-4), ...prints];
  const [isRepeat = false, fitsForm] = prints.map((print) => watch.recent.includes(print));
  const afterMs = arrival.now - repliedAt;
  // The same sentence around another number, such as a ticket's, is a template.
  const isTemplate =
    fitsForm && form.length >= 16 && !arrival.isCommand && !arrival.isOwner && afterMs < 5 * SECOND;
  const weight = Math.max(weigh(arrival, afterMs, isRepeat), isTemplate ? SUSPECT / 40 : 0);
  if (weight === 0) return { suspicion: 0, recent };
  if (heldUntil === undefined) {
    const suspicion = Math.min(watch.suspicion + weight, SUSPECT);
    return {
      suspicion,
      recent,
      heldUntil: suspicion === SUSPECT ? arrival.now + HOLD_MS : undefined,
    };
  }
  const suspicion = watch.suspicion + 1;
  return suspicion >= SUSPECT + ROUNDS_AFTER_HOLD
    ? { ...CALM, isLooping: true }
    : { suspicion, recent, heldUntil };
}

/** One over the number of such rounds that it takes. An owner may well paste or script messages. */
function weigh({ text, isOwner, isCommand }: Arrival, afterMs: number, isRepeat: boolean): number {
  // Commands are pasted and scripted, and cost no model call. Only an endless echo matters.
  if (isCommand) return isRepeat && afterMs < 5 * SECOND ? SUSPECT / 30 : 0;
  if (text !== undefined) {
    const typingMs = text.length * FASTEST_TYPING_MS_PER_CHARACTER;
    // People do repeat "next" or "another joke", but not a sentence, and not at once.
    const isSentence = text.length >= 24;
    if (isRepeat && isSentence && afterMs < 5 * SECOND) return SUSPECT / 3;
    if (isRepeat && afterMs < SECOND / 2) return SUSPECT / 6;
    if (isSentence && afterMs < typingMs) return SUSPECT / (isOwner ? 240 : 12);
    if (isRepeat && afterMs < 30 * SECOND) return SUSPECT / (isSentence ? 12 : 60);
  }
  return afterMs < SECOND / 2 ? SUSPECT / (isOwner ? 240 : 60) : 0;
}

function fingerprint(text: string): number {
  let hash = 0;
  for (let index = 0; index < text.length; index++) {
    hash = (Math.imul(hash, 31) + text.charCodeAt(index)) | 0;
  }
  return hash;
}
