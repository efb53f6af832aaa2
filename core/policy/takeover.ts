import type { Inbound } from "../channel.ts";
import { HOUR, SECOND } from "../time/wait.ts";

export const TAKEOVER_MS = HOUR;
const INSTANT_MS = 3 * SECOND;
const UNTYPEABLE_LENGTH = 40;

/**
 * Whether a message from the linked phone is the business app's greeting or away message, and not
 * its owner: it is marked so, or it is too long to have been typed since the other side's message,
 * which is dated `askedAt`.
 */
export function isAutomatic(
  { isAutomatic: isMarked, body, at }: Inbound,
  askedAt = -Infinity,
): boolean {
  const isLong = body.kind === "message" && !body.isShared && body.text.length >= UNTYPEABLE_LENGTH;
  return isMarked === true || (isLong && at - askedAt <= INSTANT_MS);
}
