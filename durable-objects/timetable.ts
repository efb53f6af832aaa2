import { DurableObject } from "cloudflare:workers";
import { Channels } from "../channels/index.ts";
import { faultOf, log } from "../core/log.ts";
import { Refusal } from "../core/refusal.ts";
import { MINUTE } from "../core/time/wait.ts";
import { HostStatus } from "../core/wire/host.ts";
import { Store } from "../features/store.ts";
import { MIGRATIONS } from "../migrations/index.ts";
import type { Env } from "./env.ts";
import { workspaceAt, type WorkspaceStub } from "./stubs.ts";

/** A restart or a deploy is shorter than this, and is not worth telling anyone. */
const SILENT_AFTER_MS = 2.5 * MINUTE;

interface HostWatch {
  volume?: string;
  silentSince?: number;
  isReported?: boolean;
}

/** What the cron trigger asks each minute. There is one for the whole installation. */
export class TimetableObject extends DurableObject<Env> {
  readonly #store = new Store(this.ctx.storage, MIGRATIONS.timetable);

  register(workspace: string): void {
    this.#store.run("INSERT OR IGNORE INTO workspaces VALUES (?)", workspace);
  }

  /** Refuses an operator's token that has been used before. Such calls are rare. */
  spend(token: string): void {
    const now = Date.now();
    const spent = this.#store.kv.get<[string, number][]>("spentTokens") ?? [];
    if (spent.some(([id]) => id === token))
      throw new Refusal("unauthorized", "That request was already made.");
    this.#store.kv.put("spentTokens", [
      ...spent.filter(([, at]) => now - at < 5 * MINUTE),
      [token, now],
    ]);
  }

  workspaces(): string[] {
    return this.#store.all<{ id: string }>("SELECT id FROM workspaces").map(({ id }) => id);
  }

  async tick(now: number): Promise<void> {
    await Promise.all([this.#tellAll((workspace) => workspace.tick()), this.#watchHost(now)]);
  }

  async #watchHost(now: number): Promise<void> {
    const watch = this.#store.kv.get<HostWatch>("host") ?? {};
    const volume = await this.#askHost();
    if (volume === undefined) return this.#noteSilence(watch, now);
    if (volume === watch.volume && watch.silentSince === undefined) return;

    const isNew = volume !== watch.volume;
    if (isNew || watch.isReported) await this.#tellAll((it) => it.connections.hostCameBack(isNew));
    this.#store.kv.put("host", { volume });
  }

  async #noteSilence(watch: HostWatch, now: number): Promise<void> {
    const { silentSince, isReported } = watch;
    if (silentSince === undefined)
      return this.#store.kv.put("host", { ...watch, silentSince: now });
    if (isReported || now - silentSince < SILENT_AFTER_MS) return;
    await this.#tellAll((workspace) => workspace.connections.hostFellSilent(silentSince));
    this.#store.kv.put("host", { ...watch, isReported: true });
  }

  async #askHost(): Promise<string | undefined> {
    try {
      const { text } = await Channels.for(this.env).host.post("/status", {});
      return HostStatus.parse(JSON.parse(text)).volume;
    } catch (error) {
      log("warn", "host.silent", faultOf(error));
      return undefined;
    }
  }

  async #tellAll(tell: (workspace: WorkspaceStub) => Promise<void>): Promise<void> {
    await Promise.all(this.workspaces().map((id) => tell(workspaceAt(this.env, id))));
  }
}
