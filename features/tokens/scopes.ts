import type { RouteSyntax } from "../../core/action/action.ts";

/** What a token can be limited to. None includes another. */
export const SCOPES = ["read", "chat", "write"] as const;
export type Scope = (typeof SCOPES)[number];

/** No token can be given "account": only a session or an unlimited token has it. */
export type Need = Scope | "account";

export function needOf({ method, scope }: RouteSyntax): Need {
  return scope ?? (method === "GET" ? "read" : "write");
}
