import * as z from "zod";
import { actionsOn } from "../../core/action/action.ts";
import { adminsInPrivate } from "../../core/policy/actor.ts";
import type { Remote } from "../../core/remote.ts";
import type { Roles } from "./roles.ts";

const action = actionsOn<{ workspace: Remote<{ roles: Roles }> }>();

export const roleActions = [
  action({
    name: "role_set",
    description: "Change someone's role. Only the owner makes or unmakes admins.",
    input: z.strictObject({
      id: z.string(),
      role: z.enum(["admin", "member", "guest", "stranger", "blocked"]),
    }),
    allowed: adminsInPrivate,
    effect: () => "consequential",
    idempotent: true,
    run: ({ id, role }, { workspace, actor }) => workspace.roles.set(actor, id, role),
    route: { method: "PATCH", path: "/api/people/:id", scope: "account" },
  }),
];
