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
  /** Set once a reply has been held back as a test. */
  heldUntil?: number;
  isLooping?: boolean;
}

export interface Arrival {
  text: string;
  now: number;
  isOwner: boolean;
}

export const CALM: LoopWatch = { suspicion: 0, recent: [] };

const SUSPECT = 60;
const HOLD_MS = 3 * SECOND;
const FASTEST_TYPING_MS_PER_CHARACTER = 50;

export function watchArrival(watch: LoopWatch, arrival: Arrival): LoopWatch {
  const { repliedAt, heldUntil } = watch;
  if (repliedAt === undefined) {
    const speaksUnprompted = heldUntil !== undefined && arrival.now > heldUntil - HOLD_MS / 2;
    return speaksUnprompted ? CALM : watch;
  }

  const print = fingerprint(arrival.text);
  const recent = [...watch.recent.slice(-2), print];
  const weight = weigh(arrival, arrival.now - repliedAt, watch.recent.includes(print));
  if (weight === 0) return { suspicion: 0, recent };
  if (heldUntil !== undefined) return { ...CALM, isLooping: true };
  const suspicion = watch.suspicion + weight;
  return { suspicion, recent, heldUntil: suspicion >= SUSPECT ? arrival.now + HOLD_MS : undefined };
}

function weigh({ text, isOwner }: Arrival, afterMs: number, isRepeat: boolean): number {
  // People do repeat "next" or "ok", but hardly a sentence.
  if (isRepeat && text.length >= 12 && afterMs < 30 * SECOND) return SUSPECT / 3;
  if (isRepeat && afterMs < 2 * SECOND) return SUSPECT / 12;

  // An owner may well paste or script messages, so only a very long run counts against them.
  const isTooLongToType =
    text.length >= 24 && afterMs < text.length * FASTEST_TYPING_MS_PER_CHARACTER;
  if (isTooLongToType) return SUSPECT / (isOwner ? 240 : 12);
  return afterMs < SECOND / 2 ? SUSPECT / (isOwner ? 240 : 60) : 0;
}

function fingerprint(text: string): number {
  let hash = 0;
  for (let index = 0; index < text.length; index++) {
    hash = (Math.imul(hash, 31) + text.charCodeAt(index)) | 0;
  }
  return hash;
}
