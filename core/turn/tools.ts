import * as z from "zod";
import type { Action, Effect } from "../action/action.ts";
import type { Outcome } from "../action/execute.ts";
import { faultOf, log } from "../log.ts";
import type { Tool, ToolCall } from "../model/types.ts";
import { isRefusal, Refusal } from "../refusal.ts";
import type { CallRecord } from "./entries.ts";

const MAX_RESULT_LENGTH = 16_000;

export interface Toolbox<Services> {
  /** The actions in the speaker's reach. */
  actions: Action<Services>[];
  execute(
    action: Action<Services>,
    input: unknown,
    id: string,
    onStart: (effect: Effect) => void,
  ): Promise<Outcome>;
}

/** One call's place in the journal. */
export interface Slot {
  id: string;
  record: CallRecord | undefined;
  write(record: CallRecord): void;
}

const described = new WeakMap<object, Tool>();

export function toolFor<Services>(action: Action<Services>): Tool {
  let tool = described.get(action);
  if (!tool) {
    const { $schema: _, ...parameters } = z.toJSONSchema(action.input, { io: "input" });
    tool = { name: action.name, description: action.description, parameters };
    described.set(action, tool);
  }
  return tool;
}

/** Runs one call and journals it. Whatever goes wrong becomes a result that the model reads. */
export async function performCall<Services>(
  toolbox: Toolbox<Services>,
  call: ToolCall,
  slot: Slot,
): Promise<void> {
  const action = toolbox.actions.find(({ name }) => name === call.name);
  if (slot.record?.changes && !action?.idempotent) {
    return slot.write({ state: "unknown", changes: true });
  }

  let changes = false;
  try {
    if (!action) throw new Refusal("not_found", "There is no such tool.");
    const outcome = await toolbox.execute(action, inputOf(call), slot.id, (effect) => {
      changes = effect !== "read";
      slot.write({ state: "started", changes });
    });
    if (outcome.status === "unknown") return slot.write(lostTrack(changes));
    slot.write({ state: "done", changes, result: resultOf(outcome.output) });
  } catch (error) {
    if (isRefusal(error)) {
      return slot.write({ state: "done", changes: false, result: `Error: ${error.message}` });
    }
    log("error", "action.failed", { action: action?.name, ...faultOf(error) });
    slot.write(lostTrack(changes));
  }
}

function lostTrack(changes: boolean): CallRecord {
  if (changes) return { state: "unknown", changes };
  return { state: "done", changes, result: "Error: the tool failed, and nothing was changed." };
}

function inputOf(call: ToolCall): unknown {
  try {
    return JSON.parse(call.arguments.trim() || "{}");
  } catch {
    throw new Refusal("invalid", "The arguments are not valid JSON. Call the tool again.");
  }
}

function resultOf(output: unknown): string {
  const text = typeof output === "string" ? output : (JSON.stringify(output) ?? "Done.");
  if (text.length <= MAX_RESULT_LENGTH) return text;
  return `${text.slice(0, MAX_RESULT_LENGTH).toWellFormed()}\n[cut short]`;
}
