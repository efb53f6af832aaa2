import type { Context } from "hono";
import type { Actor } from "../core/policy/actor.ts";
import { Refusal } from "../core/refusal.ts";
import { sha256 } from "../core/wire/signing.ts";
import { timetableAt, workspaceAt } from "../durable-objects/stubs.ts";
import { FIRST_WORKSPACE, workspaceOf } from "../features/tokens/tokens.ts";
import type { App } from "./http.ts";

/** A token names its workspace, so it cannot reach another. */
export async function authenticate({ req: request, env }: Context<App>): Promise<Actor> {
  const token = /^Bearer +(\S+)$/i.exec(request.header("authorization") ?? "")?.[1];
  if (token) {
    const id = workspaceOf(token);
    // Merely addressing an object creates it, so a made-up name must not get that far.
    const exists = id === FIRST_WORKSPACE || (await timetableAt(env).workspaces()).includes(id);
    const actor = exists && (await workspaceAt(env, id).tokens.authenticate(await sha256(token)));
    if (actor) return actor;
  }
  throw new Refusal("unauthorized", "Send a valid API token as `Authorization: Bearer`.");
}
