import * as z from "zod";
import { actionsOn, type Call } from "../../core/action/action.ts";
import { Nothing, required, text } from "../../core/action/inputs.ts";
import { wholeList } from "../../core/page.ts";
import { type Actor, hasRole, inPrivate } from "../../core/policy/actor.ts";
import { Refusal } from "../../core/refusal.ts";
import type { Remote } from "../../core/remote.ts";
import { bullets, literal } from "../../core/reply/literal.ts";
import { parseWhen } from "../../core/time/parse-when.ts";
import { describeSchedule, type Schedule } from "../../core/time/schedule.ts";
import { type Routine, ROUTINE_NAMES, type RoutineName, ROUTINES } from "./catalogue.ts";
import type { Routines, RoutineView } from "./routines.ts";

const action = actionsOn<{ workspace: Remote<{ routines: Routines }> }>();

const ROUTINE_TOOLS = {
  name: "routines",
  summary: "morning briefing, evening summary, weekly review, event notices, conflict checks.",
};

const ALIASES: Record<string, RoutineName> = {
  morning: "briefing",
  summary: "evening",
  review: "weekly",
  notice: "notices",
  conflict: "conflicts",
};

const Setting = z.strictObject({
  name: z.enum(ROUTINE_NAMES, `Name one of: ${ROUTINE_NAMES.join(", ")}.`),
  on: z.boolean(),
  when: text(200).optional().describe('Only if they say: "07:00" or "weekdays 08:30".'),
});

function members(actor: Actor): boolean {
  return inPrivate(actor) && hasRole(actor.person.role, "member");
}

async function scheduleFor(
  { name, on, when }: z.infer<typeof Setting>,
  { at, actor }: Call,
): Promise<Schedule | undefined> {
  if (!on) return undefined;
  const { title, days, when: usual }: Routine = ROUTINES[name];
  if (when && !days) throw new Refusal("invalid", `${title} keep their own time. Give none.`);
  for (const typed of when ? [when, `${days} at ${when.replace(/^at /i, "")}`] : [usual]) {
    const parsed = await parseWhen(typed, at, actor.person.timezone);
    if ("schedule" in parsed && parsed.schedule.kind !== "once") return parsed.schedule;
  }
  throw new Refusal("invalid", "Give a time such as 07:00, or one that repeats: weekdays 08:30.");
}

function stateOf({ job, usesModel }: RoutineView): string {
  if (!job) return "off";
  if (job.state !== "active") return job.state;
  return usesModel ? `on, ${job.repeats}` : "on";
}

/** "briefing 7:00", or as it is listed, "Morning briefing 7:00". */
function switching(on: boolean): (rest: string) => unknown {
  return (rest) => {
    const typed = required(rest, `/routines ${on ? "on" : "off"} briefing`).toLowerCase();
    const titled = ROUTINE_NAMES.find((it) => typed.startsWith(ROUTINES[it].title.toLowerCase()));
    const word = titled ? ROUTINES[titled].title : (typed.split(/\s/, 1)[0] ?? "");
    const when = rest.slice(word.length).trim() || undefined;
    return { name: titled ?? ALIASES[word] ?? word, on, when };
  };
}

export const routineActions = [
  action({
    name: "routines_list",
    description: "List the routines, and which are on.",
    input: Nothing,
    allowed: members,
    effect: () => "read",
    idempotent: true,
    run: async (_, { workspace, actor }) => wholeList(await workspace.routines.list(actor)),
    say: ({ items }) =>
      `${bullets(items.map((it) => `${it.name} (${stateOf(it)}): ${it.about}`))}\n\n` +
      "Send /routines on briefing, /routines on briefing weekdays 8:00, or /routines off briefing.",
    tool: ROUTINE_TOOLS,
    commands: [{ name: "routines", help: "List briefings, notices and other routines" }],
    route: { method: "GET", path: "/api/routines" },
  }),
  action({
    name: "routine_set",
    description: "Turn a routine on or off, or change its time.",
    input: Setting,
    allowed: members,
    effect: () => "lasting",
    idempotent: true,
    async run(input, call) {
      const { id, actor, at, chosenBy, workspace } = call;
      const schedule = await scheduleFor(input, call);
      return workspace.routines.set({ id, actor, at, chosenBy }, input.name, schedule);
    },
    async preview(input, call) {
      const schedule = await scheduleFor(input, call);
      const { title } = ROUTINES[input.name];
      if (!schedule) return `Turn off: ${title}`;
      return literal(
        `Turn on: ${title}, ${describeSchedule(schedule, call.actor.person.timezone)}`,
      );
    },
    say: (view) => literal(`${view.title}: ${stateOf(view)}.${view.job ? ` ${view.about}` : ""}`),
    schedules: true,
    tool: ROUTINE_TOOLS,
    commands: [
      { name: "routines on", usage: "NAME [TIME]", help: "Turn one on", parse: switching(true) },
      { name: "routines off", usage: "NAME", help: "Turn one off", parse: switching(false) },
    ],
    route: { method: "PUT", path: "/api/routines/:name" },
  }),
];
