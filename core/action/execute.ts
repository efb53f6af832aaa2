import type * as z from "zod";
import type { Actor } from "../policy/actor.ts";
import { Refusal } from "../refusal.ts";
import { MINUTE, within } from "../time/wait.ts";
import type { Action, Call, Effect } from "./action.ts";

const TIMEOUT_MS = MINUTE;

export interface Request<Services> extends Call {
  services: Services;
  /** A permitted person's own command or click needs no approval. The model's choice may. */
  chosenBy: "person" | "model";
  /** The actor's rights as they are now, or undefined if they are gone. */
  refresh(): Promise<Actor | undefined>;
  /** Called at the last moment before the action runs. */
  onStart?(effect: Effect): void;
}

export type Outcome =
  | { status: "done"; effect: Effect; output: unknown }
  /** It ran out of time, and may still take effect. */
  | { status: "unknown" };

/** The one way that any action runs. Throws a `Refusal` for what may not or cannot be done. */
export async function execute<Services>(
  action: Action<Services>,
  rawInput: unknown,
  request: Request<Services>,
): Promise<Outcome> {
  if (!action.allowed(request.actor)) throw notPermitted();
  const input = parseInput(action.input, rawInput);
  const effect = action.effect(input, request.actor);

  const actor = effect === "read" ? request.actor : await request.refresh();
  if (!actor || !action.allowed(actor)) throw notPermitted();
  if (effect === "consequential" && request.chosenBy === "model") {
    throw new Refusal("forbidden", "Only a person's own command can do that.");
  }

  const { id, signal, services } = request;
  signal.throwIfAborted();
  request.onStart?.(effect);
  const run = async (): Promise<Outcome> => {
    const output = await action.run(input, { ...services, id, actor, signal });
    return { status: "done", effect, output };
  };
  return (await within(TIMEOUT_MS, run())) ?? { status: "unknown" };
}

export function parseInput<Input>(schema: z.ZodType<Input>, rawInput: unknown): Input {
  const parsed = schema.safeParse(rawInput);
  if (parsed.success) return parsed.data;
  const problems = parsed.error.issues
    .slice(0, 5)
    .map(({ path, message }) => (path.length > 0 ? `${path.join(".")}: ${message}` : message));
  throw new Refusal("invalid", problems.join("; "));
}

function notPermitted(): Refusal {
  return new Refusal("forbidden", "You are not permitted to do that here.");
}
