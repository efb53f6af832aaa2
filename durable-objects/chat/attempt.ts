import { inReach } from "../../core/action/action.ts";
import type { Clearance } from "../../core/delivery.ts";
import type { Actor } from "../../core/policy/actor.ts";
import { Refusal } from "../../core/refusal.ts";
import { MINUTE, sleep } from "../../core/time/wait.ts";
import type { ModelRequest } from "../../core/model/types.ts";
import { type Entry, entryOf } from "../../core/turn/entries.ts";
import { failureOf, FAILURES } from "../../core/turn/failures.ts";
import { systemPrompt } from "../../core/turn/prompt.ts";
import { runTurn, type TurnEnd, type TurnLog } from "../../core/turn/run-turn.ts";
import type { Brief } from "../workspace/chat-desk.ts";
import { type Ending, endTurn } from "./ending.ts";
import { forModel, type Window } from "./history.ts";
import { modelAccess } from "./model-access.ts";
import type { Parts } from "./parts.ts";
import type { Located } from "./transcript.ts";
import type { OpenTurn } from "./turns.ts";
import { showTyping } from "./typing.ts";

/** A turn that is taken up this often without progress is what keeps crashing. */
const MAX_ATTEMPTS = 6;
const MAX_QUESTION_LENGTH = 2000;

/** One run at a turn, from wherever its transcript has got to. */
export class Attempt {
  /** The workspace's latest word, renewed whenever a model call is settled. */
  #clearance: Clearance = {};
  /** Ends the loop when the speaker loses access. */
  readonly #revocation = new AbortController();

  constructor(
    private readonly parts: Parts,
    private readonly turn: OpenTurn,
    private readonly signal: AbortSignal,
  ) {}

  /** Resolves with the history that the model was given, if it answered. */
  async run(isPaced: boolean): Promise<Window | undefined> {
    const { parts, turn, signal } = this;
    // The first attempt is counted in the write that begins the turn, which saves a commit.
    if (turn.attempts === 0) this.#setAttempts(1);
    const asked = this.#entries().filter((entry) => entry.role === "user");
    const question = asked
      .map(({ text }) => text)
      .join("\n")
      .slice(-MAX_QUESTION_LENGTH);
    const brief = await parts.workspace.desk.brief(parts.id, turn.speaker, question, isPaced);
    await sleep(brief.waitMs, signal);
    this.#clearance = brief;
    const { actor, route } = brief;
    if (!actor || !route) return this.#end();
    if (brief.targets.length === 0) return this.#end({ failure: FAILURES.noModel });

    // Counted before it runs, since a crash leaves no chance to count afterwards.
    if (turn.attempts >= MAX_ATTEMPTS) return this.#end({ failure: FAILURES.keepsCrashing });
    if (turn.attempts > 0) this.#setAttempts(turn.attempts + 1);
    parts.turns.noteAsking();

    const window = parts.turns.context ? { turns: [] } : parts.history.before(turn, actor.since);
    const hasDraft = parts.channels.of(route.channel).traits.drafts && !turn.job;
    const draft = hasDraft ? parts.watchers.draftFor(actor.person.id, route) : undefined;
    const stopTyping = turn.job ? undefined : showTyping(parts, route);
    const fallSilent = (): void => {
      stopTyping?.();
      draft?.end();
    };
    signal.addEventListener("abort", fallSilent);
    const end = await this.#runLoop(brief, actor, window, draft?.show).finally(fallSilent);
    signal.throwIfAborted();
    if (!end) return this.#end();
    if (end.end === "suspended") {
      this.#setAttempts(0);
      return undefined;
    }
    if (end.end !== "replied") return this.#end({ failure: failureOf(end) });
    await this.#end({ step: end.step });
    return window;
  }

  /** Resolves with undefined if the speaker has lost access. */
  async #runLoop(
    brief: Brief,
    actor: Actor,
    window: Window,
    onText: ModelRequest["onText"],
  ): Promise<TurnEnd | undefined> {
    const { parts, turn } = this;
    const revoked = this.#revocation.signal;
    const model = modelAccess(
      parts,
      brief.targets,
      { person: actor.person.id, job: turn.job?.id },
      (latest) => {
        this.#clearance = latest;
        if (!latest.actor) this.#revocation.abort();
      },
    );
    try {
      return await runTurn({
        system: systemPrompt(brief.persona, actor.audience),
        notes: brief.notes,
        onText,
        cacheKey: parts.id,
        model,
        actions: inReach(await parts.actionsFor(actor), actor).filter(({ tool }) => tool),
        request: {
          ...parts.requestFor(turn.id, actor, Date.now() - turn.at > MINUTE ? turn.at : Date.now()),
          signal: AbortSignal.any([this.signal, revoked]),
          chosenBy: "model",
          isExposed: turn.job !== undefined,
          refresh: () => this.#refresh(),
        },
        log: this.#log(window),
        mayContinue: () => parts.scheduler.mayContinue(),
      });
    } catch (error) {
      if (revoked.aborted) return undefined;
      throw error;
    }
  }

  async #refresh(): Promise<Actor | undefined> {
    if (this.#entries().some((entry) => entry.role === "user" && entry.amends)) {
      throw new Refusal("forbidden", "Offer the change first, and wait for a yes.");
    }
    return (await this.parts.workspace.access.clear(this.parts.id, this.turn.speaker)).actor;
  }

  #log(window: Window): TurnLog {
    const { transcript, id } = this.parts;
    const { turn } = this;
    let latestStep: Located | undefined;
    return {
      id: `${id}.${turn.id}`,
      history: this.parts.turns.context?.map((it) => [entryOf(it)]) ?? forModel(window),
      hasHeldOutside: () => transcript.hasHeldOutside(turn.id),
      entries() {
        const located = transcript.of(turn.id);
        latestStep = located.findLast(({ kind }) => kind === "step");
        return located.map(({ entry }) => entry);
      },
      save: (step, isNew) => {
        // An action that outlives `/stop` still records how it ended.
        if (!isNew) return latestStep && transcript.replace(latestStep, step);
        transcript.addStep(turn, step);
        if (step.calls.length > 0) this.#setAttempts(1);
      },
    };
  }

  #entries(): Entry[] {
    return this.parts.transcript.of(this.turn.id).map(({ entry }) => entry);
  }

  #setAttempts(attempts: number): void {
    const { turns } = this.parts;
    turns.save({ ...(turns.open ?? this.turn), attempts });
  }

  async #end(ending?: Ending): Promise<undefined> {
    await endTurn(this.parts, this.turn, this.#clearance, ending, this.signal);
    return undefined;
  }
}
