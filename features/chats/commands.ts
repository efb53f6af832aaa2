/** Steering a chat by command, from inside it or by its name. */
import * as z from "zod";
import { type Action, actionsOn, type Call } from "../../core/action/action.ts";
import { required, text } from "../../core/action/inputs.ts";
import { type Actor, admins } from "../../core/policy/actor.ts";
import { literal } from "../../core/reply/literal.ts";
import type { ChatView } from "./chats.ts";
import type { ChatRecord } from "./directory.ts";
import type { ChatServices } from "./services.ts";
import type { ChatChanges } from "./steering.ts";

const action = actionsOn<ChatServices>();

const steers = { allowed: admins, effect: () => "consequential" as const, idempotent: true };

/** Resolves once the chat has dropped what it was about to say, if it is to be quiet. */
export async function steer(
  { workspace, actor, id: key, hand }: Call & ChatServices,
  id: string,
  changes: ChatChanges,
): Promise<ChatView> {
  const deliveries = await workspace.steering.update(actor, id, changes, key);
  await Promise.all(deliveries.map(hand));
  return workspace.chats.view(actor, id);
}

function modeCommand(
  verb: string,
  mode: ChatRecord["mode"],
  help: string,
  done: (name: string, actor: Actor) => string,
): Action<ChatServices> {
  return action({
    ...steers,
    name: `chat_${verb}`,
    description: `${help}.`,
    input: z.strictObject({ chat: text(200).optional() }),
    async run({ chat }, call) {
      const id = await call.workspace.finder.named(call.actor, chat ?? `#${call.actor.chat}`);
      return steer(call, id, { mode });
    },
    say: ({ id, name }, actor) => literal(done(id === actor.chat ? "this chat" : name, actor)),
    commands: [
      { name: verb, usage: "[CHAT]", help, parse: (rest) => ({ chat: rest || undefined }) },
    ],
  });
}

/** A chat knows its connection, so this works from a chat on any other, where a number would not. */
function listCommand(
  verb: string,
  past: string,
  standing: "member" | "blocked",
  help: string,
): Action<ChatServices> {
  return action({
    ...steers,
    name: `chat_${verb}`,
    description: `${help}.`,
    input: z.strictObject({ chat: text(200) }),
    async run({ chat }, { workspace, actor }) {
      const id = await workspace.finder.named(actor, chat);
      const { connection, address } = await workspace.readers.known(actor, id);
      await workspace.allowlist.set(connection, address, standing, actor.person.role);
      return workspace.chats.view(actor, id);
    },
    say: ({ kind, name }) => literal(`${past} ${kind === "group" ? "the group " : ""}${name}.`),
    commands: [
      {
        name: `${verb} chat`,
        usage: "NAME",
        help,
        parse: (rest) => ({ chat: required(rest, `/${verb} chat Family`) }),
      },
    ],
  });
}

export const chatCommands = [
  listCommand("allow", "Allowed", "member", "Allow a group or a person by name"),
  listCommand("block", "Blocked", "blocked", "Block a group or a person by name"),
  modeCommand(
    "listen",
    "listen",
    "Keep a chat for search and digests, and never write in it",
    (name, { person }) =>
      `I am listening to ${name}, and can send nothing there. ` +
      `${person.role === "owner" ? "You" : "The owner"} can /search it, or ask me for a digest, ` +
      `once or every day. To end this, send /resume ${name}`,
  ),
  modeCommand(
    "pause",
    "paused",
    "Stop answering in a chat",
    (name) => `I will read ${name} and not answer, until /resume.`,
  ),
  modeCommand(
    "resume",
    "serve",
    "End a pause, a takeover or listening",
    (name) => `Resumed: ${name} is back to its usual rules.`,
  ),
];
