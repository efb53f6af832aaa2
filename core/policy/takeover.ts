import type { Inbound } from "../channel.ts";
import { SECOND } from "../time/wait.ts";

const INSTANT_MS = 3 * SECOND;
const UNTYPEABLE_LENGTH = 40;

/**
 * Whether a message from the linked phone is the business app's greeting or away message, and not
 * its owner: it is marked so, or it is too long to have been typed since the other side wrote.
 */
export function isAutomatic(
  { isAutomatic: isMarked, body, at }: Inbound,
  lastHeard: number,
): boolean {
  const isLong = body.kind === "message" && !body.isShared && body.text.length >= UNTYPEABLE_LENGTH;
  // Channels date messages to the second. One dated well before was not a reply to this at all.
  return (
    isMarked === true || (isLong && at - lastHeard <= INSTANT_MS && at - lastHeard > -INSTANT_MS)
  );
}
