import { inReach } from "../../core/action/action.ts";
import { execute } from "../../core/action/execute.ts";
import type { Route } from "../../core/channel.ts";
import type { Clearance } from "../../core/delivery.ts";
import { faultOf, log } from "../../core/log.ts";
import { complete } from "../../core/model/complete.ts";
import type { ModelTarget } from "../../core/model/types.ts";
import type { Actor } from "../../core/policy/actor.ts";
import { Refusal } from "../../core/refusal.ts";
import { apologyFor } from "../../core/reply/apology.ts";
import { HOUR, sleep } from "../../core/time/wait.ts";
import type { ModelAccess } from "../../core/turn/ask.ts";
import { hasChanged } from "../../core/turn/entries.ts";
import { type Failure, failureOf, FAILURES } from "../../core/turn/failures.ts";
import { systemPrompt } from "../../core/turn/prompt.ts";
import { runTurn, type TurnEnd, type TurnLog } from "../../core/turn/run-turn.ts";
import type { Toolbox } from "../../core/turn/tools.ts";
import type { Chore } from "../../features/chore.ts";
import type { Brief } from "../workspace/chat-desk.ts";
import { ACTIONS, type ChatServices, type Parts } from "./parts.ts";
import type { OpenTurn } from "./turns.ts";

/** A turn that is taken up this often without progress is what keeps crashing. */
const MAX_ATTEMPTS = 6;
/** A quicker reply needs no sign of life. */
const TYPING_AFTER_MS = 200;

/** Works on the chat's open turn, or begins the next. */
export class Answerer implements Chore {
  constructor(private readonly parts: Parts) {}

  due(): number | undefined {
    return this.parts.turns.hasWork ? this.parts.guard.heldUntil : undefined;
  }

  async work(): Promise<void> {
    const { turns } = this.parts;
    const resumed = turns.open;
    const turn = resumed ?? turns.begin();
    if (!turn) return;
    const signal = turns.startAttempt();
    try {
      await new Attempt(this.parts, turn, signal).run(!resumed);
    } catch (error) {
      // Whoever aborted the attempt has already ended the turn or set it up to start again.
      if (!signal.aborted) throw error;
    }
  }
}

/** One run at a turn, from wherever its transcript has got to. */
class Attempt {
  /** The workspace's latest word, renewed whenever a model call is settled. */
  #clearance: Clearance = {};
  #typing: ReturnType<typeof setTimeout> | undefined;

  constructor(
    private readonly parts: Parts,
    private readonly turn: OpenTurn,
    private readonly signal: AbortSignal,
  ) {}

  async run(isNew: boolean): Promise<void> {
    const { parts, turn, signal } = this;
    const brief = await parts.workspace.desk.brief(parts.id, turn.speaker, isNew);
    await sleep(brief.waitMs, signal);
    this.#clearance = brief;
    const { actor, route, target } = brief;
    if (!actor || !route) return this.#close();
    if (!target) return this.#fail(FAILURES.noModel);

    // Counted before it runs, since a crash leaves no chance to count afterwards.
    const attempts = turn.attempts + 1;
    if (attempts > MAX_ATTEMPTS) return this.#fail(FAILURES.keepsCrashing);
    this.#setAttempts(attempts);

    parts.turns.noteAsking();
    this.#showTyping(route, TYPING_AFTER_MS);
    const end = await this.#runLoop(brief, actor, target).finally(() => this.#stopTyping());
    signal.throwIfAborted();
    if (end.end === "suspended") return this.#setAttempts(0);
    if (end.end !== "replied") return this.#fail(failureOf(end));

    const { text, isCutShort } = end.step;
    const entries = this.#log().entries();
    const fallback = hasChanged(entries) ? "Done." : undefined;
    const reply = text.trim() ? text + (isCutShort ? " …" : "") : fallback;
    return reply === undefined ? this.#fail(FAILURES.emptyAnswer) : this.#close(reply);
  }

  #runLoop({ persona }: Brief, actor: Actor, target: ModelTarget): Promise<TurnEnd> {
    const { parts, signal } = this;
    return runTurn({
      system: systemPrompt(persona, actor.audience),
      cacheKey: parts.id,
      model: this.#model(target),
      toolbox: this.#toolbox(actor),
      log: this.#log(),
      mayContinue: () => parts.scheduler.mayContinue(),
      signal,
    });
  }

  #model(target: ModelTarget): ModelAccess {
    const { parts, turn } = this;
    return {
      target,
      complete,
      reserve: async (most) => {
        if (!this.#clearance.actor) return undefined;
        const ticket = await parts.workspace.desk.reserve(most);
        if (!ticket) return undefined;
        return {
          settle: async (usage) => {
            this.#clearance = await parts.workspace.desk.settle(
              parts.id,
              turn.speaker,
              ticket,
              usage,
            );
          },
        };
      },
    };
  }

  #toolbox(actor: Actor): Toolbox<ChatServices> {
    const { parts, turn, signal } = this;
    const isAmending = this.#log()
      .entries()
      .some((entry) => entry.role === "user" && entry.amends);
    const refresh = async (): Promise<Actor | undefined> => {
      if (isAmending) throw new Refusal("forbidden", "Offer the change first, and wait for a yes.");
      return (await parts.workspace.access.clear(parts.id, turn.speaker)).actor;
    };
    return {
      actions: inReach(ACTIONS, actor).filter(({ tool }) => tool),
      execute: (action, input, id, onStart) => {
        const services = parts.services(turn.id);
        return execute(action, input, {
          id,
          actor,
          signal,
          services,
          chosenBy: "model",
          refresh,
          onStart,
        });
      },
    };
  }

  #log(): TurnLog {
    const { transcript, id } = this.parts;
    const { turn, signal } = this;
    let stepSeq: number | undefined;
    return {
      id: `${id}.${turn.id}`,
      history: () => transcript.history(turn),
      entries: () => {
        const located = transcript.of(turn.id);
        stepSeq = located.findLast(({ kind }) => kind === "step")?.seq;
        return located.map(({ entry }) => entry);
      },
      save: (step, isNew) => {
        // An action that outlives `/stop` still records how it ended.
        if (isNew) transcript.addStep(turn, step);
        else if (stepSeq !== undefined) transcript.replace(stepSeq, step);
        if (isNew && step.calls.length > 0 && !signal.aborted) this.#setAttempts(1);
      },
    };
  }

  #setAttempts(attempts: number): void {
    const { turns } = this.parts;
    turns.save({ ...(turns.open ?? this.turn), attempts });
  }

  /** The owner, in private, reads the cause. Anyone else gets an apology, and the owner an alert. */
  async #fail({ reason, cause }: Failure): Promise<void> {
    const { transcript, reports } = this.parts;
    const { actor } = this.#clearance;
    if (!actor) return this.#close();
    const isOwnerAlone = actor.person.role === "owner" && actor.audience === "person";
    const recent = [...transcript.history(this.turn).slice(-2).flat(), ...this.#log().entries()];
    const reply = isOwnerAlone
      ? cause
      : await apologyFor(recent.map(({ text }) => text).join("\n"));
    this.signal.throwIfAborted();
    reports.decision(`turn/${this.turn.id}`, reason);
    if (!isOwnerAlone) reports.alert(reason, `I could not answer {chat}. ${cause}`, HOUR);
    this.#close(reply);
  }

  /** Ends the turn and queues its reply in one write, unless the speaker has lost access. */
  #close(reply?: string): void {
    const { turns, reports, store } = this.parts;
    const { actor, route } = this.#clearance;
    store.atomically(() => {
      if (actor && route && reply) this.parts.reply(route, reply, turns.open?.quote);
      else reports.decision(`turn/${this.turn.id}`, "revoked");
      turns.close();
    });
  }

  #showTyping(route: Route, afterMs: number): void {
    const channel = this.parts.channels.of(route.channel);
    const { typingLastsMs } = channel.traits;
    if (!typingLastsMs) return;
    this.#typing = setTimeout(() => {
      if (!this.parts.scheduler.mayContinue(1 / 2)) return;
      channel
        .typing?.(route)
        .catch((error: unknown) => log("warn", "typing.failed", faultOf(error)));
      this.#showTyping(route, typingLastsMs * 0.9);
    }, afterMs);
  }

  #stopTyping(): void {
    if (this.#typing !== undefined) clearTimeout(this.#typing);
  }
}
