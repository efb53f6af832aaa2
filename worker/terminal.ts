import * as z from "zod";
import { BuiltInMessage } from "../channels/built-in.ts";
import { TERMINAL } from "../channels/terminal/index.ts";
import { actionsOn } from "../core/action/action.ts";
import { anyone } from "../core/policy/actor.ts";
import { SECOND } from "../core/time/wait.ts";
import type { Env } from "../durable-objects/env.ts";
import type { WorkspaceServices } from "../durable-objects/services.ts";
import { chatAt } from "../durable-objects/stubs.ts";

export interface ApiServices extends WorkspaceServices {
  env: Env;
}

const action = actionsOn<ApiServices>();

/** The terminal channel's way in and way out. */
export const terminalActions = [
  action({
    name: "chat_send",
    description: "Write to the assistant in your terminal chat.",
    input: BuiltInMessage,
    allowed: anyone,
    effect: () => "contained",
    idempotent: true,
    run: (message, call) => call.writeIn(TERMINAL, { ...message, person: call.actor.person.id }),
    route: { method: "POST", path: "/api/chat/messages", scope: "chat" },
  }),
  action({
    name: "chat_read",
    description: "Read the replies in your terminal chat.",
    input: z.strictObject({
      after: z.coerce.number().int().min(0).optional().describe("By default, what was last read."),
      wait: z.coerce.number().min(0).max(50).default(0).describe("Seconds to wait for a reply."),
    }),
    allowed: anyone,
    effect: () => "read",
    idempotent: true,
    async run({ after, wait }, { env, workspace, actor }) {
      const chat = await workspace.homes.on(TERMINAL, actor.person.id);
      const { items, cursor, busy } = await chatAt(env, actor.workspace, chat).feed(
        after,
        wait * SECOND,
      );
      return { items, cursor, busy, next: null };
    },
    route: { method: "GET", path: "/api/chat/messages", scope: "chat" },
  }),
];
