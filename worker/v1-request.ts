/** What a caller of `/v1/chat/completions` sends, in OpenAI's form. */
import * as z from "zod";
import { type Authenticated, MAX_TEXT_LENGTH } from "../channels/built-in.ts";
import { Refusal } from "../core/refusal.ts";

const MAX_CHARACTERS = 400_000;

const TextPart = z.object({ type: z.literal("text"), text: z.string() });

const Message = z.object({
  role: z.enum(["system", "developer", "user", "assistant"], "The agent runs its own tools."),
  content: z.union([z.string(), z.array(TextPart)], "Only text can be sent.").nullish(),
});

/** Sampling settings are the workspace's business, and are ignored. */
export const Completion = z.object({
  model: z.string().max(200).describe("An agent's id or name."),
  messages: z.array(Message).min(1).max(5000),
  stream: z.boolean().nullish(),
  stream_options: z.object({ include_usage: z.boolean().nullish() }).nullish(),
  n: z.literal(1, "There is one answer to a request.").nullish(),
  tools: z
    .array(z.unknown())
    .max(0, "The agent runs its own tools, and takes none from a caller.")
    .nullish(),
});
export type Completion = z.infer<typeof Completion>;

export function messageOf({ messages }: Completion): Pick<Authenticated, "text" | "context"> {
  const all = messages.map(({ role, content }) => ({
    role: role === "developer" ? ("system" as const) : role,
    text: Array.isArray(content) ? content.map(({ text }) => text).join("\n") : (content ?? ""),
  }));
  const last = all.at(-1);
  if (last?.role !== "user" || !last.text.trim()) {
    throw new Refusal("invalid", "The last message must be the user's, and must have text.");
  }
  const characters = all.reduce((sum, { text }) => sum + text.length, 0);
  if (last.text.length > MAX_TEXT_LENGTH || characters > MAX_CHARACTERS) {
    const limits = `${MAX_TEXT_LENGTH} characters, and all together ${MAX_CHARACTERS}`;
    throw new Refusal("too_large", `The last message may have ${limits}.`);
  }
  return { text: last.text, context: all.slice(0, -1).filter(({ text }) => text) };
}
