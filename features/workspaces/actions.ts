import * as z from "zod";
import { actionsOn } from "../../core/action/action.ts";
import { Nothing, text } from "../../core/action/inputs.ts";
import { newId } from "../../core/ids.ts";
import { wholeList } from "../../core/page.ts";
import { type Actor, admins, adminsInPrivate } from "../../core/policy/actor.ts";
import type { Remote } from "../../core/remote.ts";
import { describeQuiet, parseQuiet } from "../../core/time/quiet.ts";
import { zoneNamed } from "../../core/time/zone.ts";
import type { Enrolment } from "../accounts/enrolment.ts";
import { OWNER } from "../people/people.ts";
import { FIRST_WORKSPACE, type Tokens } from "../tokens/tokens.ts";
import type { Profile } from "./profile.ts";

type Workspace = Remote<{ profile: Profile; tokens: Tokens; enrolment: Enrolment }>;

const action = actionsOn<{
  workspace: Workspace;
  /** Makes room for another workspace. */
  openWorkspace(id: string): Promise<Workspace>;
  allWorkspaces(): Promise<Workspace[]>;
}>();

export function isInstallationOwner({ workspace, person }: Actor): boolean {
  return workspace === FIRST_WORKSPACE && person.role === "owner";
}

export const Zone = z.string().transform((typed, context) => {
  const zone = zoneNamed(typed);
  if (zone) return zone;
  context.addIssue(`"${typed.slice(0, 60)}" is not a time zone. Give one such as Europe/Madrid.`);
  return z.NEVER;
});

export const AssistantName = text(40).regex(
  /^[^\p{Cc}*_~`]+$/u,
  "A name is one line, without * _ ~ or `.",
);

const Quiet = z
  .string()
  .max(100)
  .transform((typed, context) => {
    const hours = /^(off|none|no)$/i.test(typed.trim()) ? null : parseQuiet(typed);
    if (!hours || !("problem" in hours)) return hours;
    context.addIssue(hours.problem);
    return z.NEVER;
  });

const Values = z.strictObject({
  name: text(100),
  timezone: Zone,
  dailyTokens: z.int().min(0),
  quietHours: Quiet.describe('Such as "22:00-07:00", or "off".'),
  keepDays: z
    .int()
    .min(1)
    .max(36_500)
    .nullable()
    .describe("How long transcripts are kept. Null is for ever."),
  assistantName: AssistantName,
  instructions: text(20_000, 0).describe("Added to the assistant's prompt."),
});

export const workspaceActions = [
  action({
    name: "workspace_show",
    description: "Show the workspace's settings.",
    input: Nothing,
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
    name: "quiet_hours",
    description: "Show or set the hours in which the assistant starts nothing by itself.",
    input: z.strictObject({ hours: Quiet.optional() }),
    allowed: admins,
    effect: ({ hours }) => (hours === undefined ? "read" : "consequential"),
    idempotent: true,
    run: ({ hours }, { workspace }) =>
      hours === undefined
        ? workspace.profile.view()
        : workspace.profile.update({ quietHours: hours }),
    say: ({ quietHours }) =>
      quietHours
        ? `Quiet hours are ${describeQuiet(quietHours)}, in each person's own time. Reminders still arrive when they were set to.`
        : "Quiet hours are off. Set them with /quiet 22:00-07:00",
    commands: [
      {
        name: "quiet",
        usage: "[22:00-07:00|off]",
        help: "Show or set quiet hours",
        parse: (rest) => ({ hours: rest || undefined }),
      },
    ],
  }),
  action({
    name: "workspaces_list",
    description: "List the installation's workspaces.",
    input: Nothing,
    allowed: isInstallationOwner,
    effect: () => "read",
    idempotent: true,
    async run(_, call) {
      const labels = (await call.allWorkspaces()).map(({ profile }) => profile.label());
      return wholeList((await Promise.all(labels)).filter((label) => label !== undefined));
    },
    route: { method: "GET", path: "/api/workspaces" },
  }),
  action({
    name: "workspace_create",
    description: "Make a further workspace, with a set-up link and a token for its owner.",
    input: Values.pick({ name: true, timezone: true, dailyTokens: true, assistantName: true })
      .partial()
      .required({ name: true }),
    allowed: isInstallationOwner,
    effect: () => "consequential",
    idempotent: false,
    async run(values, call) {
      const id = newId();
      const workspace = await call.openWorkspace(id);
      await workspace.profile.create({ timezone: call.actor.person.timezone, ...values });
      const { token } = await workspace.tokens.issue(OWNER, "First token");
      return { id, token, setupUrl: (await workspace.enrolment.ownersLink())?.url };
    },
    route: { method: "POST", path: "/api/workspaces", scope: "account" },
  }),
];
