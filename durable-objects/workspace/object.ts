import { DurableObject } from "cloudflare:workers";
import type { Inbound } from "../../core/channel.ts";
import type { StartRequest, StartResponse } from "../../core/wire/operator.ts";
import type { Access } from "../../features/chats/access.ts";
import type { Connections } from "../../features/connections/connections.ts";
import type { Decisions } from "../../features/decisions/decisions.ts";
import type { Models } from "../../features/models/models.ts";
import type { Allowlist } from "../../features/people/allowlist.ts";
import type { Tokens } from "../../features/tokens/tokens.ts";
import type { Profile } from "../../features/workspaces/profile.ts";
import type { Env } from "../env.ts";
import { type Admitted, admitAll } from "./admit.ts";
import { ChatDesk } from "./chat-desk.ts";
import { Parts } from "./parts.ts";
import { start } from "./start.ts";

/** One tenant: who its people are, what they may do, and its copy of the settings. */
export class WorkspaceObject extends DurableObject<Env> {
  readonly #parts = new Parts(this.ctx, this.env);
  readonly #desk = new ChatDesk(this.#parts);

  constructor(state: DurableObjectState, env: Env) {
    super(state, env);
    void state.blockConcurrencyWhile(() => this.#parts.settings.open());
  }

  /** Decides about each event, and gives what each chat should be handed. */
  admit(connection: string, events: Inbound[]): Promise<Admitted[]> {
    return admitAll(this.#parts, connection, events);
  }

  /** Called each time the installation starts. Only the first workspace takes seeds. */
  start(request?: StartRequest): Promise<StartResponse> {
    return start(this.#parts, request);
  }

  override alarm(): Promise<void> {
    return this.#parts.scheduler.alarm();
  }

  get desk(): ChatDesk {
    return this.#desk;
  }

  get access(): Access {
    return this.#parts.access;
  }

  get allowlist(): Allowlist {
    return this.#parts.allowlist;
  }

  get connections(): Connections {
    return this.#parts.connections;
  }

  get decisions(): Decisions {
    return this.#parts.decisions;
  }

  get models(): Models {
    return this.#parts.models;
  }

  get profile(): Profile {
    return this.#parts.profile;
  }

  get tokens(): Tokens {
    return this.#parts.tokens;
  }
}
