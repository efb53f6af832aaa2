import type { Script } from "../stand-ins/model.ts";
import { unansweredOf } from "../support/whatsapp.ts";

/** Finds the marks, such as "n17x", that tell one message from another. */
export function noncesIn(text: string) {
  return text.match(/\bn\d+x\b/g) ?? [];
}

export function nonce(index: number) {
  return `n${index}x`;
}

/** Names every message that has had no answer yet, so folded ones can be counted too. */
export const acknowledge: Script = (request) => `Got ${noncesIn(unansweredOf(request)).join(" ")}`;
