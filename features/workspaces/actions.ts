import * as z from "zod";
import { actionsOn } from "../../core/action/action.ts";
import { newId } from "../../core/ids.ts";
import { adminsInPrivate } from "../../core/policy/actor.ts";
import type { Remote } from "../../core/remote.ts";
import { zoneNamed } from "../../core/time/zone.ts";
import { OWNER } from "../people/people.ts";
import { FIRST_WORKSPACE, type Tokens } from "../tokens/tokens.ts";
import type { Profile } from "./profile.ts";

type Workspace = Remote<{ profile: Profile; tokens: Tokens }>;

const action = actionsOn<{
  workspace: Workspace;
  /** Makes room for another workspace. */
  openWorkspace(id: string): Promise<Workspace>;
}>();

export const Zone = z.string().transform((typed, context) => {
  const zone = zoneNamed(typed);
  if (zone) return zone;
  context.addIssue(`"${typed.slice(0, 60)}" is not a time zone. Give one such as Europe/Madrid.`);
  return z.NEVER;
});

export const AssistantName = z
  .string()
  .trim()
  .min(1)
  .max(40)
  .regex(/^[^\p{Cc}*_~`]+$/u, "A name is one line, without * _ ~ or `.");

const Values = z.strictObject({
  name: z.string().trim().min(1).max(100),
  timezone: Zone,
  dailyTokens: z.int().min(0),
  assistantName: AssistantName,
  instructions: z.string().max(20_000).describe("Added to the assistant's prompt."),
});

export const workspaceActions = [
  action({
    name: "workspace_show",
    description: "Show the workspace's settings.",
    input: z.strictObject({}),
    allowed: adminsInPrivate,
    effect: () => "read",
    idempotent: true,
    run: (_, { workspace }) => workspace.profile.view(),
    route: { method: "GET", path: "/api/status" },
  }),
  action({
    name: "workspace_update",
    description: "Change the workspace's settings.",
    input: Values.partial(),
    allowed: adminsInPrivate,
    effect: () => "consequential",
    idempotent: true,
    run: (changes, { workspace }) => workspace.profile.update(changes),
    route: { method: "PATCH", path: "/api/workspace" },
  }),
  action({
    name: "workspace_create",
    description: "Make a further workspace, and a token for its owner. Nothing is shared with it.",
    input: Values.omit({ instructions: true }).partial().required({ name: true }),
    allowed: ({ workspace, person }) => workspace === FIRST_WORKSPACE && person.role === "owner",
    effect: () => "consequential",
    idempotent: false,
    async run(values, call) {
      const id = newId();
      const workspace = await call.openWorkspace(id);
      await workspace.profile.create({ timezone: call.actor.person.timezone, ...values });
      const { token } = await workspace.tokens.issue(OWNER, "First token");
      return { id, token };
    },
    route: { method: "POST", path: "/api/workspaces" },
  }),
];
