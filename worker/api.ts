import { type Context, Hono } from "hono";
import { execute } from "../core/action/execute.ts";
import { newId } from "../core/ids.ts";
import { Refusal } from "../core/refusal.ts";
import type { Action } from "../core/action/action.ts";
import { workspaceServices } from "../durable-objects/services.ts";
import { workspaceAt } from "../durable-objects/stubs.ts";
import { WORKSPACE_ACTIONS } from "../features/index.ts";
import { authenticate } from "./authenticate.ts";
import { type App, parseJson } from "./http.ts";
import { describeApi } from "./openapi.ts";
import { type ApiServices, terminalActions } from "./terminal.ts";

const ACTIONS: Action<ApiServices>[] = [...WORKSPACE_ACTIONS, ...terminalActions];

/** Every route is an action's. It finds who is asking, gathers the input, and hands over. */
export const api = new Hono<App>().get("/api/openapi.json", (context) =>
  context.json(describeApi(ACTIONS)),
);

for (const action of ACTIONS) {
  if (!action.route) continue;
  const { method, path } = action.route;
  api.on(method, path, async (context) => {
    const { env, req: request } = context;
    const actor = await authenticate(context);
    const outcome = await execute(action, await inputOf(context), {
      id: newId(),
      actor,
      at: Date.now(),
      audit: (entry) => workspaceAt(env, actor.workspace).audit.record(entry),
      signal: request.raw.signal,
      services: { ...workspaceServices(env, actor.workspace), env },
      chosenBy: "person",
      refresh: async () => actor,
    });
    if (outcome.status !== "done") {
      throw new Refusal("unavailable", "That took too long, and may yet take effect.");
    }
    // A long poll can outlast its token.
    if (request.query("wait")) await authenticate(context);
    context.header("cache-control", "no-store");
    return context.json(outcome.output ?? {});
  });
}

async function inputOf({ req: request }: Context<App>): Promise<unknown> {
  const text = await request.text();
  const body = text.trim() ? parseJson(text) : {};
  if (typeof body !== "object" || body === null || Array.isArray(body)) {
    throw new Refusal("invalid", "The body must be a JSON object.");
  }
  return { ...request.query(), ...body, ...request.param() };
}
