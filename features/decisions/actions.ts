import * as z from "zod";
import { actionsOn } from "../../core/action/action.ts";
import { PageQuery } from "../../core/page.ts";
import { adminsInPrivate } from "../../core/policy/actor.ts";
import type { Remote } from "../../core/remote.ts";
import type { Connections } from "../connections/connections.ts";
import type { Decisions } from "./decisions.ts";

const action = actionsOn<{
  workspace: Remote<{ decisions: Decisions; connections: Connections }>;
}>();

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
    async run({ refused, ...page }, { workspace, actor }) {
      const closed = await workspace.connections.closedTo(actor.person.role);
      return workspace.decisions.list(page, closed, refused);
    },
    route: { method: "GET", path: "/api/decisions" },
  }),
];
