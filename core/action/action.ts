import type * as z from "zod";
import type { Actor } from "../policy/actor.ts";

/**
 * "read" and "contained" just run. "lasting" shapes later turns. "consequential" reaches other
 * people or destroys.
 */
export type Effect = "read" | "contained" | "lasting" | "consequential";

export interface Call {
  /** The same when an interrupted call is repeated, and different for every other. */
  id: string;
  actor: Actor;
  signal: AbortSignal;
}

export interface CommandSyntax {
  name: string;
  /** For `/help`: what follows the name, and what it does. An alias has no help. */
  usage?: string;
  help?: string;
  /** Turns what follows the name into the action's input. The default input is `{}`. */
  parse?(rest: string): unknown;
}

export interface RouteSyntax {
  method: "GET" | "POST" | "PUT" | "PATCH" | "DELETE";
  /** Its `:parameters`, the query and the body together are the action's input. */
  path: string;
}

/**
 * Something that a person can have done, defined once. `tool`, `commands` and `route` are the ways
 * of asking for it; each only parses input and hands it to `execute`.
 */
export interface Action<Services = unknown, Input = unknown, Output = unknown> {
  name: string;
  description: string;
  input: z.ZodType<Input>;
  allowed(actor: Actor): boolean;
  effect(input: Input, actor: Actor): Effect;
  /** Whether running it twice under one call id is the same as once. */
  idempotent: boolean;
  run(input: Input, call: Call & Services): Output | Promise<Output>;
  /** The result for a person, in Markdown. Empty if there is nothing to say. */
  say?(output: Output, actor: Actor): string;
  tool?: boolean;
  commands?: CommandSyntax[];
  route?: RouteSyntax;
}

/** Gives a function for defining actions that need `Services`, with input and output inferred. */
export function actionsOn<Services>(): <Input, Output>(
  action: Action<Services, Input, Output>,
) => Action<Services, Input, Output> {
  return (action) => action;
}

/** What is out of reach is never offered, to a person or to the model. */
export function inReach<Services>(actions: Action<Services>[], actor: Actor): Action<Services>[] {
  return actions.filter((action) => action.allowed(actor));
}
