import type { LinkProblem } from "../../core/wire/host.ts";

export const RESTART_REQUIRED = 515;
export const OUTDATED = 405;

/** A state that lasts until a person asks to try again. "logged-out" also ends the pairing. */
export interface Ending {
  state: "stopped" | "logged-out";
  problem: LinkProblem;
}

/** Any other code is worth another try with the same keys, even 500, Baileys' "bad session". */
export const ENDINGS: Record<number, Ending> = {
  401: { state: "logged-out", problem: "unlinked" },
  403: { state: "stopped", problem: "forbidden" },
  411: { state: "logged-out", problem: "unlinked" },
  440: { state: "stopped", problem: "replaced" },
};

/** The code that WhatsApp gave for closing a socket. */
export function closeCodeOf(error: unknown): number | undefined {
  const { output, data } = (error ?? {}) as { output?: { statusCode?: number }; data?: unknown };
  // A proxy's or gateway's 401 or 403 says nothing about the account.
  return data instanceof Error ? undefined : output?.statusCode;
}
