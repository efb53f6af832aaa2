import * as z from "zod";
import { actionsOn } from "../../core/action/action.ts";
import { PageQuery } from "../../core/page.ts";
import { adminsInPrivate } from "../../core/policy/actor.ts";
import type { Remote } from "../../core/remote.ts";
import type { Decisions } from "./decisions.ts";

const action = actionsOn<{ workspace: Remote<{ decisions: Decisions }> }>();

export const decisionActions = [
  action({
    name: "decisions_list",
    description: "List what became of the latest messages and why, newest first.",
    input: PageQuery.extend({
      refused: z.stringbool().optional().describe("Leave out what was answered."),
    }),
    allowed: adminsInPrivate,
    effect: () => "read",
    idempotent: true,
    run: ({ refused, ...page }, { workspace }) => workspace.decisions.list(page, refused),
    route: { method: "GET", path: "/api/decisions" },
  }),
];
