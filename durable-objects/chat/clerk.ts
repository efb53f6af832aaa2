import { execute } from "../../core/action/execute.ts";
import type { CommandEvent, NoticeEvent } from "../../core/delivery.ts";
import { faultOf, log } from "../../core/log.ts";
import type { Actor } from "../../core/policy/actor.ts";
import { isRefusal } from "../../core/refusal.ts";
import { escapeMarkdown } from "../../core/reply/escape.ts";
import { sleep } from "../../core/time/wait.ts";
import type { Chore } from "../../features/chore.ts";
import type { Waiting } from "./inbox.ts";
import { ACTIONS, type Parts } from "./parts.ts";
import { quoteOf } from "./turns.ts";

const COMMANDS = new Map(
  ACTIONS.flatMap((action) =>
    (action.commands ?? []).map((syntax) => [syntax.name, { action, syntax }]),
  ),
);

const UNSURE = "Something went wrong, and I can't tell whether that took effect.";

/** Handles what needs no model, in order, and never waits behind a turn. */
export class Clerk implements Chore {
  constructor(private readonly parts: Parts) {}

  due(): number | undefined {
    return this.parts.inbox.head("quick") === undefined ? undefined : 0;
  }

  async work(): Promise<void> {
    const [event] = this.parts.inbox.waiting("quick", 1);
    if (event?.kind === "notice") await this.#pass(event);
    if (event?.kind === "command") await this.#obey(event);
  }

  async #pass({ seq, text }: Waiting<NoticeEvent>): Promise<void> {
    const { workspace, id, outbox, inbox } = this.parts;
    const { route } = await workspace.access.clear(id);
    if (route) outbox.say(route, text);
    inbox.finish(seq);
  }

  /** A command that a crash interrupts runs again, so every action with one is idempotent. */
  async #obey(command: Waiting<CommandEvent>): Promise<void> {
    const { workspace, id, inbox, reports, turns } = this.parts;
    const { actor, route, waitMs } = await workspace.access.clearPaced(id, command.speaker.id);
    if (actor && route) {
      if (command.name !== "stop") await sleep(waitMs);
      const reply = await this.#run(command, actor);
      this.parts.reply(route, reply, quoteOf({ ...command, text: `/${command.name}` }));
    } else {
      reports.decision(command.key, "revoked", command.speaker.address);
    }
    inbox.finish(command.seq);
    turns.absorb();
  }

  async #run({ seq, name, rest }: Waiting<CommandEvent>, actor: Actor): Promise<string> {
    const { action, syntax } = COMMANDS.get(name) ?? {};
    if (!action || !syntax)
      return escapeMarkdown(`There is no /${name}. Send /help to see the commands.`);
    try {
      const outcome = await execute(action, syntax.parse?.(rest) ?? {}, {
        id: `${this.parts.id}.${seq}`,
        actor,
        signal: new AbortController().signal,
        services: this.parts.services(seq),
        chosenBy: "person",
        refresh: async () => actor,
      });
      return outcome.status === "done" ? (action.say?.(outcome.output, actor) ?? "") : UNSURE;
    } catch (error) {
      if (isRefusal(error)) return escapeMarkdown(error.message);
      log("error", "command.failed", { command: name, ...faultOf(error) });
      return UNSURE;
    }
  }
}
