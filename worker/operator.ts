import { Hono } from "hono";
import type { StartRequest } from "../core/wire/operator.ts";
import { Signer } from "../core/wire/signing.ts";
import { timetableAt, workspaceAt } from "../durable-objects/stubs.ts";
import { FIRST_WORKSPACE } from "../features/tokens/tokens.ts";
import { type App, readSigned } from "./http.ts";

export const operator = new Hono<App>().post("/start", async (context) => {
  const { env } = context;
  const { id, body } = await readSigned(
    context,
    new Signer(env.ERRAND_OPERATOR_SECRET),
    "operator",
  );
  await timetableAt(env).spend(id);
  await timetableAt(env).register(FIRST_WORKSPACE);
  const response = await workspaceAt(env, FIRST_WORKSPACE).start(body as StartRequest);
  const others = (await timetableAt(env).workspaces()).filter((it) => it !== FIRST_WORKSPACE);
  await Promise.all(others.map((other) => workspaceAt(env, other).start()));
  return context.json(response);
});
