import type { Inbound } from "../channel.ts";
import { HOUR, SECOND } from "../time/wait.ts";

export const TAKEOVER_MS = HOUR;
const INSTANT_MS = 3 * SECOND;
/** Longer than anyone's quick word, and shorter than the app's own two templates. */
const UNTYPEABLE_LENGTH = 60;
const THANKS_FOR_WRITING =
  /^(?:thanks?(?: you)? for (?:contacting|your message|reaching|getting in touch)|gracias por (?:comunicarte|contactar|tu mensaje|escribir)|obrigad[oa] por entrar em contato|merci d'avoir contacté|danke für (?:deine|ihre) nachricht)/i;

/**
 * Whether a message from the linked phone is the business app's greeting or away message, and not
 * its owner: it is marked so, or it follows the other side's message, which is dated `askedAt`, at
 * once and reads like a template.
 */
export function isAutomatic(
  { isAutomatic: isMarked, body, at }: Inbound,
  askedAt = -Infinity,
): boolean {
  const text = body.kind === "message" && !body.isShared ? body.text : "";
  const isTemplate = text.length >= UNTYPEABLE_LENGTH || THANKS_FOR_WRITING.test(text);
  return isMarked === true || (isTemplate && at - askedAt <= INSTANT_MS);
}
