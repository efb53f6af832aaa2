import { setTimeout as sleep } from "node:timers/promises";
import { PATIENCE_MS } from "./patience.ts";

/** Polls until `find` gives something truthy, and resolves with that. */
export async function until<Found>(
  find: () => Found | Promise<Found>,
  wanted: string | (() => string),
  timeoutMs = PATIENCE_MS,
): Promise<Exclude<NonNullable<Found>, false>> {
  const deadline = Date.now() + timeoutMs;
  for (;;) {
    const found = await find();
    if (found) return found as Exclude<NonNullable<Found>, false>;
    if (Date.now() > deadline)
      throw new Error(`Gave up waiting for ${typeof wanted === "string" ? wanted : wanted()}`);
    await sleep(20);
  }
}
