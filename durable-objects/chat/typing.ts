import type { Route } from "../../core/channel.ts";
import { faultOf, log } from "../../core/log.ts";
import type { Parts } from "./parts.ts";

/** A quicker reply needs no sign of life. */
const TYPING_AFTER_MS = 200;

/** Shows that a reply is coming, until the returned function is called. */
export function showTyping({ channels, scheduler }: Parts, route: Route): () => void {
  const channel = channels.of(route.channel);
  const { typingLastsMs } = channel.traits;
  if (!typingLastsMs) return () => {};
  let timer = setTimeout(show, TYPING_AFTER_MS);

  function show(): void {
    // The rest of an invocation's outside calls are kept for the work itself.
    if (!scheduler.mayContinue(1 / 2)) return;
    channel.typing?.(route).catch((error: unknown) => log("warn", "typing.failed", faultOf(error)));
    timer = setTimeout(show, (typingLastsMs ?? 0) * 0.9);
  }
  return () => clearTimeout(timer);
}
