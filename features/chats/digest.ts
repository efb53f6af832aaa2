import * as z from "zod";
import { actionsOn } from "../../core/action/action.ts";
import { text } from "../../core/action/inputs.ts";
import { ownerInPrivate } from "../../core/policy/actor.ts";
import { fold } from "../../core/text/words.ts";
import { HOUR } from "../../core/time/wait.ts";
import { stampOf } from "../../core/time/zone.ts";
import type { Source } from "./readers.ts";
import type { ChatServices, ShownMessage } from "./services.ts";

/** Just under what a tool may return. It takes fewer messages than are fetched to fill it. */
const MAX_CHARACTERS = 15_000;
const MAX_MESSAGES = 1000;
const MAX_MESSAGE_LENGTH = 1000;

export const readChat = actionsOn<ChatServices>()({
  name: "read_chat",
  description: "Read the latest messages of a chat that you listen to, for a digest.",
  input: z.strictObject({
    name: text(200).optional().describe("Leave out to list those chats."),
    hours: z.number().positive().max(744).default(24),
  }),
  allowed: ownerInPrivate,
  effect: () => "read",
  idempotent: true,
  async run({ name, hours }, { workspace, actor, chatAt }) {
    const listened = (await workspace.readers.sourcesOf(actor)).filter((it) => it.name);
    const meant = name === undefined ? [] : called(name, listened);
    if (namesOf(meant).length !== 1) {
      return `Name one of the chats that you listen to: ${JSON.stringify(namesOf(listened))}`;
    }
    const pages = await Promise.all(
      meant.map(({ id }) => chatAt(id).messages({ limit: MAX_MESSAGES })),
    );
    const messages = pages
      .flatMap(({ items }) => items)
      .filter(({ at }) => at >= Date.now() - hours * HOUR)
      .toSorted((one, other) => other.at - one.at);
    return spell(messages, actor.person.timezone);
  },
  isOutside: () => true,
  tool: { name: "listening", summary: "read the chats that you listen to." },
});

/** A group and its topics share a name. */
function called(name: string, chats: Source[]): Source[] {
  const partly = chats.filter((it) => fold(it.name ?? "").includes(fold(name)));
  const wholly = partly.filter((it) => fold(it.name ?? "") === fold(name));
  return wholly.length > 0 ? wholly : partly;
}

function namesOf(chats: Source[]): unknown[] {
  return [...new Set(chats.map(({ name }) => name))];
}

/** Takes the newest first, and gives as many as fit, oldest first. */
function spell(messages: ShownMessage[], zone: string): string {
  const lines: string[] = [];
  let room = MAX_CHARACTERS;
  for (const { at, name, text: words } of messages) {
    const said = JSON.stringify(words.slice(0, MAX_MESSAGE_LENGTH));
    const line = `${stampOf(at, zone).replace(/ \S+$/, "")} ${name ?? "you"}: ${said}`;
    room -= line.length + 1;
    if (room < 0) return ["(Earlier messages did not fit. Say so.)", ...lines].join("\n");
    lines.unshift(line);
  }
  return lines.join("\n") || "Nothing was written in that time.";
}
