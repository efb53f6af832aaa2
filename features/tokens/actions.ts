import * as z from "zod";
import { actionsOn } from "../../core/action/action.ts";
import { Nothing, text } from "../../core/action/inputs.ts";
import { wholeList } from "../../core/page.ts";
import { inPrivate } from "../../core/policy/actor.ts";
import type { Remote } from "../../core/remote.ts";
import { SCOPES } from "./scopes.ts";
import type { Tokens } from "./tokens.ts";

const action = actionsOn<{ workspace: Remote<{ tokens: Tokens }> }>();

export const tokenActions = [
  action({
    name: "tokens_list",
    description: "List your API tokens.",
    input: Nothing,
    allowed: inPrivate,
    effect: () => "read",
    idempotent: true,
    run: async (_, { workspace, actor }) => wholeList(await workspace.tokens.list(actor.person.id)),
    route: { method: "GET", path: "/api/tokens", scope: "account" },
  }),
  action({
    name: "token_create",
    description: "Make an API token with your rights. It is shown this once.",
    input: z.strictObject({
      name: text(100),
      scopes: z
        .array(z.enum(SCOPES))
        .min(1, "Name a scope, or leave this out for all of your rights.")
        .transform((scopes) => SCOPES.filter((scope) => scopes.includes(scope)))
        .optional()
        .describe("Limits the token. Left out, it has all of your rights."),
    }),
    allowed: inPrivate,
    effect: () => "consequential",
    idempotent: false,
    run: ({ name, scopes }, { workspace, actor }) =>
      workspace.tokens.issue(actor.person.id, name, { scopes }),
    route: { method: "POST", path: "/api/tokens", scope: "account" },
  }),
  action({
    name: "token_revoke",
    description: "Revoke one of your API tokens.",
    input: z.strictObject({ id: z.string() }),
    allowed: inPrivate,
    effect: () => "consequential",
    idempotent: true,
    run: ({ id }, { workspace, actor }) => workspace.tokens.revoke(actor.person.id, id),
    route: { method: "DELETE", path: "/api/tokens/:id", scope: "account" },
  }),
];
