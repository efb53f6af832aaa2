import * as z from "zod";
import { actionsOn } from "../../core/action/action.ts";
import { Nothing, text } from "../../core/action/inputs.ts";
import { wholeList } from "../../core/page.ts";
import { adminsInPrivate } from "../../core/policy/actor.ts";
import type { Remote } from "../../core/remote.ts";
import type { Tokens } from "./tokens.ts";

const action = actionsOn<{ workspace: Remote<{ tokens: Tokens }> }>();

export const tokenActions = [
  action({
    name: "tokens_list",
    description: "List your API tokens.",
    input: Nothing,
    allowed: adminsInPrivate,
    effect: () => "read",
    idempotent: true,
    run: async (_, { workspace, actor }) => wholeList(await workspace.tokens.list(actor.person.id)),
    route: { method: "GET", path: "/api/tokens" },
  }),
  action({
    name: "token_create",
    description: "Make an API token with your rights. It is shown this once.",
    input: z.strictObject({ name: text(100) }),
    allowed: adminsInPrivate,
    effect: () => "consequential",
    idempotent: false,
    run: ({ name }, { workspace, actor }) => workspace.tokens.issue(actor.person.id, name),
    route: { method: "POST", path: "/api/tokens" },
  }),
  action({
    name: "token_revoke",
    description: "Revoke one of your API tokens.",
    input: z.strictObject({ id: z.string() }),
    allowed: adminsInPrivate,
    effect: () => "consequential",
    idempotent: true,
    run: ({ id }, { workspace, actor }) => workspace.tokens.revoke(actor.person.id, id),
    route: { method: "DELETE", path: "/api/tokens/:id" },
  }),
];
