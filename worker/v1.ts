/** The OpenAI-compatible API, in which each agent is a model. */
import { type Context, Hono } from "hono";
import { streamSSE } from "hono/streaming";
import * as z from "zod";
import { API } from "../channels/api/index.ts";
import type { Authenticated } from "../channels/built-in.ts";
import { parseInput } from "../core/action/execute.ts";
import { newId } from "../core/ids.ts";
import type { Actor } from "../core/policy/actor.ts";
import { Refusal } from "../core/refusal.ts";
import { MINUTE, SECOND } from "../core/time/wait.ts";
import type { Env } from "../durable-objects/env.ts";
import { workspaceServices } from "../durable-objects/services.ts";
import { chatAt, workspaceAt } from "../durable-objects/stubs.ts";
import { ASSISTANT } from "../features/chats/access.ts";
import { authenticate } from "./authenticate.ts";
import { type App, parseJson, respondToError } from "./http.ts";

const MAX_CONTEXT_CHARACTERS = 400_000;
const LONGEST_WAIT_MS = 9 * MINUTE;
const POLL_MS = 10 * SECOND;

const TextPart = z.object({ type: z.literal("text", "Only text can be sent."), text: z.string() });

const Message = z.object({
  role: z.enum(["system", "developer", "user", "assistant"], "The agent runs its own tools."),
  content: z
    .union(
      [
        z.string(),
        z.array(TextPart).transform((parts) => parts.map(({ text }) => text).join("\n")),
      ],
      "Only text can be sent.",
    )
    .nullish(),
});

/** Sampling settings are the workspace's business, and are ignored. */
export const Completion = z.object({
  model: z.string().max(200).describe("An agent's id or name."),
  messages: z.array(Message).min(1).max(5000),
  stream: z.boolean().nullish(),
  n: z.literal(1).nullish(),
  tools: z
    .array(z.unknown())
    .max(0, "The agent runs its own tools, and takes none from a caller.")
    .nullish(),
});

export const v1 = new Hono<App>()
  .get("/models", async (context) => {
    const { assistantName } = await workspaceAt(
      context.env,
      (await authenticate(context, "chat")).workspace,
    ).profile.view();
    return context.json({
      object: "list",
      data: [
        { id: ASSISTANT, name: assistantName, object: "model", created: 0, owned_by: "errand" },
      ],
    });
  })
  .post("/chat/completions", async (context) => {
    const { env } = context;
    const actor = await authenticate(context, "chat");
    const request = parseInput(Completion, parseJson(await context.req.text()));
    const { assistantName } = await workspaceAt(env, actor.workspace).profile.view();
    if (![ASSISTANT, assistantName.toLowerCase()].includes(request.model.toLowerCase())) {
      throw new Refusal(
        "not_found",
        `There is no agent "${request.model}". GET /v1/models lists them.`,
      );
    }
    const message = { ...messageOf(request), id: newId(), person: actor.person.id };
    const head = {
      id: `chatcmpl-${message.id}`,
      created: Math.floor(Date.now() / SECOND),
      model: request.model,
    };
    if (request.stream)
      return streamed(context, head, (onWait) => converse(env, actor, message, onWait));

    const content = await converse(env, actor, message, () => authenticate(context, "chat"));
    const choice = {
      index: 0,
      message: { role: "assistant", content, refusal: null },
      finish_reason: "stop",
      logprobs: null,
    };
    return context.json({ ...head, object: "chat.completion", choices: [choice] });
  });

function messageOf({
  messages,
}: z.infer<typeof Completion>): Pick<Authenticated, "text" | "context"> {
  const all = messages.map(
    ({ role, content }) =>
      ({ role: role === "developer" ? "system" : role, text: content ?? "" }) as const,
  );
  const last = all.at(-1);
  if (last?.role !== "user" || !last.text.trim()) {
    throw new Refusal("invalid", "The last message must be the user's, and must have text.");
  }
  if (
    last.text.length > 65_536 ||
    all.reduce((sum, { text }) => sum + text.length, 0) > MAX_CONTEXT_CHARACTERS
  ) {
    throw new Refusal(
      "too_large",
      `The last message may have 65536 characters, and all together ${MAX_CONTEXT_CHARACTERS}.`,
    );
  }
  return { text: last.text, context: all.slice(0, -1).filter(({ text }) => text) };
}

/** Resolves with all that the chat says in answer. `onWait` runs after each wait, and may throw. */
async function converse(
  env: Env,
  actor: Actor,
  message: Authenticated,
  onWait: () => Promise<unknown>,
): Promise<string> {
  const services = workspaceServices(env, actor.workspace);
  const { chat, address } = await services.workspace.chats.leaseApiChat(actor.person.id);
  try {
    let { cursor } = await chatAt(env, actor.workspace, chat).feed(undefined, 0);
    await services.writeIn(API, { ...message, address });
    const said: string[] = [];
    for (const deadline = Date.now() + LONGEST_WAIT_MS; Date.now() < deadline;) {
      const feed = await chatAt(env, actor.workspace, chat).feed(cursor, POLL_MS);
      await onWait();
      said.push(...feed.items.map(({ text }) => text));
      // An approved action's outcome follows its command by a moment, so silence is waited out once.
      if (!feed.busy && (said.length > 0 || feed.hasWaited)) return said.join("\n\n");
      cursor = feed.cursor;
    }
    throw new Refusal("unavailable", "The agent took too long to answer.");
  } finally {
    await workspaceAt(env, actor.workspace).chats.releaseApiChat(address);
  }
}

/** Only the final answer is streamed, since what a model writes before a tool call is never sent. */
function streamed(
  context: Context<App>,
  head: object,
  answer: (onWait: () => Promise<unknown>) => Promise<string>,
): Response {
  return streamSSE(context, async (stream) => {
    const send = (payload: object): Promise<void> =>
      stream.writeSSE({ data: JSON.stringify(payload) });
    const chunk = (delta: object, finish: string | null = null): Promise<void> =>
      send({
        ...head,
        object: "chat.completion.chunk",
        choices: [{ index: 0, delta, finish_reason: finish }],
      });
    await chunk({ role: "assistant", content: "" });
    try {
      const content = await answer(() =>
        Promise.all([authenticate(context, "chat"), stream.write(": waiting\n\n")]),
      );
      await chunk({ content });
      await chunk({}, "stop");
    } catch (error) {
      await send(await respondToError(error as Error, context).json<object>());
    }
    await stream.writeSSE({ data: "[DONE]" });
  });
}
