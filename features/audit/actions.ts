import { actionsOn } from "../../core/action/action.ts";
import { PageQuery } from "../../core/page.ts";
import { adminsInPrivate } from "../../core/policy/actor.ts";
import type { Remote } from "../../core/remote.ts";
import type { Audit } from "./audit.ts";

const action = actionsOn<{ workspace: Remote<{ audit: Audit }> }>();

export const auditActions = [
  action({
    name: "audit_list",
    description: "List consequential actions and changes of settings, newest first.",
    input: PageQuery,
    allowed: adminsInPrivate,
    effect: () => "read",
    idempotent: true,
    run: (page, { workspace }) => workspace.audit.list(page),
    route: { method: "GET", path: "/api/audit" },
  }),
];
