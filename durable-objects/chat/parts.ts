import { Channels } from "../../channels/index.ts";
import type { Action } from "../../core/action/action.ts";
import type { Quote, Route } from "../../core/channel.ts";
import type { Conversation } from "../../features/conversation/actions.ts";
import { CHAT_ACTIONS } from "../../features/index.ts";
import { Store } from "../../features/store.ts";
import { MIGRATIONS } from "../../migrations/index.ts";
import type { Env } from "../env.ts";
import { Scheduler } from "../scheduler.ts";
import { type WorkspaceServices, workspaceServices } from "../services.ts";
import { nameOf, workspaceAt, type WorkspaceStub } from "../stubs.ts";
import { Guard } from "./guard.ts";
import { Inbox } from "./inbox.ts";
import { Outbox } from "./outbox.ts";
import { Reports } from "./reports.ts";
import { Transcript } from "./transcript.ts";
import { Turns } from "./turns.ts";

/** What an action can use in a chat. */
export interface ChatServices extends WorkspaceServices {
  conversation: Conversation;
  actions: Action<never>[];
}

export const ACTIONS: Action<ChatServices>[] = CHAT_ACTIONS;

/** A chat's stores, wired together. */
export class Parts {
  readonly id: string;
  readonly store: Store;
  readonly scheduler: Scheduler;
  readonly channels: Channels;
  readonly inbox: Inbox;
  readonly transcript: Transcript;
  readonly turns: Turns;
  readonly reports: Reports;
  readonly guard: Guard;
  readonly outbox: Outbox;
  readonly #workspaceId: string;

  constructor(
    state: DurableObjectState,
    private readonly env: Env,
  ) {
    const [workspace = "", id = ""] = nameOf(state);
    const store = new Store(state.storage, MIGRATIONS.chat);
    this.#workspaceId = workspace;
    this.id = id;
    this.store = store;
    this.scheduler = new Scheduler(state.storage);
    this.channels = Channels.for(env);
    this.inbox = new Inbox(store);
    this.transcript = new Transcript(store);
    this.turns = new Turns(store, this.inbox, this.transcript);
    this.reports = new Reports(store, (reports) => this.workspace.desk.report(id, reports));
    this.guard = new Guard(store, this.reports, id);
    this.outbox = new Outbox({
      store,
      channels: this.channels,
      reports: this.reports,
      currentRoute: async () => (await this.workspace.access.clear(id)).route,
    });
  }

  get workspace(): WorkspaceStub {
    return workspaceAt(this.env, this.#workspaceId);
  }

  /** Queues an answer to something that was just said. */
  reply(route: Route, markdown: string, quote?: Quote): void {
    if (this.outbox.say(route, markdown, quote)) this.guard.noteReply();
  }

  /** For the actions that inbox event `seq` leads to. */
  services(seq: number): ChatServices {
    const { turns, transcript, outbox } = this;
    return {
      ...workspaceServices(this.env, this.#workspaceId),
      actions: ACTIONS,
      conversation: {
        reset: () => transcript.startOver(seq),
        stop: (actor) => turns.stop(actor, seq),
        retry: (actor) => turns.retry(actor),
        undo: (actor) => turns.undo(actor),
        state: () => ({ isWorking: turns.hasWork, unsent: outbox.unsent() }),
      },
    };
  }
}
