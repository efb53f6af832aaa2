import type { Channels } from "../../channels/index.ts";
import type { Config } from "../../core/config.ts";
import { MINUTE } from "../../core/time/wait.ts";
import type { Assignment, LinkStatus } from "../../core/wire/host.ts";
import { sha256 } from "../../core/wire/signing.ts";
import type { Directory } from "../chats/directory.ts";
import type { Chore } from "../chore.ts";
import type { Settings } from "../settings/settings.ts";
import type { Store } from "../store.ts";

/** What has been asked of the socket host for one connection, and what it has reported. */
export interface Link {
  attempt: number;
  pairingAddress?: string;
  version: number;
  /** A hash of the assignment that `version` stands for, and whether the host has it. */
  digest?: string;
  isAssigned?: boolean;
  status?: LinkStatus;
  /** The account that was last linked, and whether it has been used in self-chat mode. */
  self?: string[];
  wasSelfChat?: boolean;
}

const PREFIX = "link/";

/** Keeps the socket host's assignments in step with the settings, whichever side was down. */
export class Links implements Chore {
  readonly #links: Map<string, Link>;
  #reviews = 0;

  constructor(
    private readonly store: Store,
    private readonly settings: Settings,
    private readonly channels: Channels,
    private readonly config: Config,
    private readonly directory: Directory,
    private readonly errandsOn: (connection: string) => string[],
  ) {
    const stored = [...store.kv.list<Link>({ prefix: PREFIX })];
    this.#links = new Map(stored.map(([key, link]) => [key.slice(PREFIX.length), link]));
  }

  get(id: string): Link {
    return this.#links.get(id) ?? { attempt: 1, version: 0 };
  }

  update(id: string, changes: Partial<Link>): void {
    const link = { ...this.get(id), ...changes };
    this.#links.set(id, link);
    this.store.kv.put(PREFIX + id, link);
  }

  /** Has every assignment worked out again, and with `isLost` sent again even if unchanged. */
  review(isLost = false): void {
    this.#reviews++;
    this.store.kv.put("linksUnsure", true);
    if (isLost) for (const id of this.#links.keys()) this.update(id, { digest: undefined });
  }

  due(): number | undefined {
    if (!this.settings.exists || !this.store.kv.get("linksUnsure")) return undefined;
    return this.store.kv.get<number>("linksHeldUntil") ?? 0;
  }

  /** Starts no connection while `work` runs, so that none hears anyone by half its rules. */
  async holding<Result>(work: () => Promise<Result>): Promise<Result> {
    this.store.kv.put("linksHeldUntil", Date.now() + 2 * MINUTE);
    try {
      return await work();
    } finally {
      this.store.kv.delete("linksHeldUntil");
    }
  }

  async work(): Promise<void> {
    const { current } = this.settings;
    const reviews = this.#reviews;
    const ids = new Set([...current.connections.map(({ id }) => id), ...this.#links.keys()]);
    await Promise.all([...ids].map((id) => this.#assign(id)));
    if (this.#reviews === reviews) this.store.kv.delete("linksUnsure");
  }

  async #assign(id: string): Promise<void> {
    const { attempt } = this.get(id);
    const link = await this.#describe(id);
    const digest = await sha256(JSON.stringify([attempt, link]));
    if (digest !== this.get(id).digest) {
      // Rising with the clock, a version stays newer than any that a restored host remembers.
      const version = Math.max(Date.now(), this.get(id).version + 1);
      this.update(id, { digest, version, isAssigned: false });
    }
    const { version, isAssigned } = this.get(id);
    if (!isAssigned) {
      const assignment: Assignment = { workspace: this.settings.workspace, version, attempt, link };
      const { status } = await this.channels.host.post(`/connections/${id}`, assignment);
      if (status !== 200) throw Object.assign(new Error("The host refused"), { code: status });
      this.update(id, { isAssigned: true });
    }
    if (link) return;
    this.#links.delete(id);
    this.store.kv.delete(PREFIX + id);
  }

  async #describe(id: string): Promise<Assignment["link"]> {
    const row = this.settings.current.connections.find((connection) => connection.id === id);
    const linking = row && this.channels.of(row.channel).linking;
    if (!row || !linking) return null;

    const path = `/ingress/${this.settings.workspace}/${id}`;
    const origin = this.config.ERRAND_PUBLIC_URL?.replace(/\/+$/, "");
    const secret = await this.channels.host.webhookSecret(path);
    return linking.link({
      mode: row.mode,
      credential: this.settings.secretOf(id),
      listened: this.directory.listenedAddresses(id),
      errands: this.errandsOn(id),
      pairingAddress: this.get(id).pairingAddress,
      webhook: origin ? { url: origin + path, secret } : undefined,
    });
  }
}
