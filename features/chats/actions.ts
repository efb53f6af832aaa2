import * as z from "zod";
import { BuiltInMessage } from "../../channels/built-in.ts";
import { WEB } from "../../channels/web/index.ts";
import { type Action, actionsOn, type Call } from "../../core/action/action.ts";
import { Nothing, text } from "../../core/action/inputs.ts";
import type { Admitted } from "../../core/delivery.ts";
import { type Page, PageQuery, wholeList } from "../../core/page.ts";
import { admins, adminsInPrivate, anyone, inPrivate } from "../../core/policy/actor.ts";
import { Refusal } from "../../core/refusal.ts";
import type { Remote } from "../../core/remote.ts";
import { literal } from "../../core/reply/literal.ts";
import { HOUR } from "../../core/time/wait.ts";
import { stampOf } from "../../core/time/zone.ts";
import type { Archive } from "../search/actions.ts";
import type { ChatChanges, Chats, ChatView } from "./chats.ts";
import type { ChatRecord } from "./directory.ts";

/** One message as the people in its chat saw it. */
export interface ShownMessage {
  seq: number;
  at: number;
  from: "person" | "assistant" | "human";
  name: string | null;
  text: string;
  state: string | null;
}

export interface Messages extends Page<ShownMessage> {
  /** Whether a reply is on its way. */
  busy: boolean;
}

export interface ChatServices {
  workspace: Remote<{ chats: Chats }>;
  chatAt(id: string): Remote<{ archive: Archive; messages(page: PageQuery): Messages }>;
  hand(admitted: Admitted): Promise<void>;
  /** Writes to the assistant as the actor, on a built-in channel. */
  writeIn(channel: string, message: { id: string; text: string; person: string }): Promise<void>;
}

const action = actionsOn<ChatServices>();

const Id = z.strictObject({ id: z.string().max(100) });
const read = { allowed: inPrivate, effect: () => "read" as const, idempotent: true };
const DIGEST_CHARACTERS = 15_000;

async function steer(
  call: Call & ChatServices,
  id: string,
  changes: ChatChanges,
): Promise<ChatView> {
  const { view, ...admitted } = await call.workspace.chats.update(call.actor, id, changes, call.id);
  if (admitted.events.length > 0) await call.hand(admitted);
  return view;
}

/** Typed in a chat that others read, these three are carried to the speaker's own and answered there. */
export const STEERING = new Set(["listen", "pause", "resume"]);

function steering(
  verb: string,
  mode: ChatRecord["mode"],
  help: string,
  done: (name: string) => string,
): Action<ChatServices> {
  return action({
    name: `chat_${verb}`,
    description: `${help}.`,
    input: z.strictObject({ chat: text(200).optional() }),
    allowed: admins,
    effect: () => "consequential",
    idempotent: true,
    async run({ chat }, call) {
      const { id } = await call.workspace.chats.named(call.actor, chat ?? `#${call.actor.chat}`);
      return steer(call, id, { mode });
    },
    say: ({ id, name }, actor) => literal(done(id === actor.chat ? "this chat" : name)),
    commands: [
      { name: verb, usage: "[CHAT]", help, parse: (rest) => ({ chat: rest || undefined }) },
    ],
  });
}

export const chatActions = [
  steering(
    "listen",
    "listen",
    "Keep a chat for search and digests, and never write in it",
    (name) =>
      `I am listening to ${name}, and can send nothing there. The owner can /search it, or ask me for a digest, once or every day. /resume ends this.`,
  ),
  steering(
    "pause",
    "paused",
    "Stop answering in a chat",
    (name) => `I will read ${name} and not answer, until /resume.`,
  ),
  steering(
    "resume",
    "serve",
    "End a pause, a takeover or listening",
    (name) => `Resumed: ${name} is back to its usual rules.`,
  ),
  action({
    ...read,
    name: "read_chat",
    description: "Read the latest messages of a chat that you listen to, for a digest.",
    input: z.strictObject({
      name: text(200).optional().describe("Leave out to list those chats."),
      hours: z
        .number()
        .positive()
        .max(24 * 31)
        .default(24),
    }),
    allowed: (actor) => inPrivate(actor) && actor.person.role === "owner",
    async run({ name, hours }, call) {
      const listened = await call.workspace.chats.listened(call.actor);
      const matches = listened.filter(
        (chat) => name && chat.name.toLowerCase().includes(name.toLowerCase()),
      );
      const chat =
        matches.find((it) => it.name.length === name?.length) ??
        (matches.length === 1 ? matches[0] : undefined);
      if (!chat)
        return `Name one of the chats that you listen to: ${JSON.stringify(listened.map((it) => it.name))}`;

      const { items } = await call.chatAt(chat.id).messages({ limit: 500 });
      const lines: string[] = [];
      let room = DIGEST_CHARACTERS;
      for (const message of items.filter(({ at }) => at >= Date.now() - hours * HOUR)) {
        const line = `${stampOf(message.at, call.actor.person.timezone).slice(0, 20)} ${message.name}: ${JSON.stringify(message.text.slice(0, 1000))}`;
        if ((room -= line.length + 1) < 0)
          return ["(Earlier messages are left out.)", ...lines].join("\n");
        lines.unshift(line);
      }
      return lines.join("\n") || "Nothing was written in that time.";
    },
    isOutside: () => true,
    tool: { name: "listening", summary: "read the chats that you listen to." },
  }),
  action({
    ...read,
    name: "chats_list",
    description: "List chats, the most recently active first.",
    input: PageQuery.extend({ query: text(200, 0).optional() }),
    run: ({ query, ...page }, { workspace, actor }) =>
      workspace.chats.list(actor, query || undefined, page),
    route: { method: "GET", path: "/api/chats" },
  }),
  action({
    ...read,
    name: "chat_web",
    description: "Get your own chat in the dashboard.",
    input: Nothing,
    run: (_, { workspace, actor }) => workspace.chats.webOf(actor),
    route: { method: "POST", path: "/api/chats/web" },
  }),
  action({
    name: "chat_add",
    description: "Make the chat for a contact or group of a linked account, if there is none.",
    input: z.strictObject({
      connection: z.string().max(100),
      address: text(200),
      kind: z.enum(["person", "group"]),
      name: text(200).optional(),
    }),
    allowed: adminsInPrivate,
    effect: () => "contained",
    idempotent: true,
    run: (picked, { workspace, actor }) => workspace.chats.add(actor, picked),
    route: { method: "POST", path: "/api/chats" },
  }),
  action({
    ...read,
    name: "chat_show",
    description: "Show one chat's settings.",
    input: Id,
    run: ({ id }, { workspace, actor }) => workspace.chats.view(actor, id),
    route: { method: "GET", path: "/api/chats/:id" },
  }),
  action({
    name: "chat_update",
    description: "Change how a chat is served, and whether a group is allowed and masked.",
    input: Id.extend({
      mode: z.enum(["serve", "listen", "paused"]).optional(),
      allowed: z.boolean().optional(),
      masks: z.boolean().optional(),
    }),
    allowed: adminsInPrivate,
    effect: () => "consequential",
    idempotent: true,
    run: ({ id, ...changes }, call) => steer(call, id, changes),
    route: { method: "PATCH", path: "/api/chats/:id" },
  }),
  action({
    ...read,
    name: "chat_messages",
    description: "List a chat's messages, newest first.",
    input: PageQuery.extend(Id.shape),
    async run({ id, ...page }, call) {
      await call.workspace.chats.asReader(call.actor, id);
      return call.chatAt(id).messages(page);
    },
    route: { method: "GET", path: "/api/chats/:id/messages" },
  }),
  action({
    ...read,
    name: "chat_search",
    description: "Find messages in a chat by their words.",
    input: Id.extend({ query: text(300) }),
    async run({ id, query }, call) {
      const reader = await call.workspace.chats.asReader(call.actor, id);
      const hits = await call.chatAt(id).archive.search(reader, query);
      return wholeList(hits.map(({ at, from, text: excerpt }) => ({ at, from, text: excerpt })));
    },
    route: { method: "GET", path: "/api/chats/:id/search" },
  }),
  action({
    name: "chat_write",
    description: "Write to the assistant in your web chat, or in its place in someone else's chat.",
    input: Id.extend({ messageId: BuiltInMessage.shape.id, text: BuiltInMessage.shape.text }),
    allowed: anyone,
    effect: () => "contained",
    idempotent: true,
    async run({ id, messageId, text: words }, call) {
      const { workspace, actor } = call;
      const { isOwn, channel } = await workspace.chats.view(actor, id);
      if (!isOwn) return call.hand(await workspace.chats.writeAsHuman(actor, id, messageId, words));
      if (channel !== WEB) throw new Refusal("invalid", "Write to that chat from its own app.");
      await call.writeIn(WEB, { id: messageId, text: words, person: actor.person.id });
    },
    route: { method: "POST", path: "/api/chats/:id/messages" },
  }),
];
