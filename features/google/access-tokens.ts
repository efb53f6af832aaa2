import type { Config } from "../../core/config.ts";
import { seal, unseal } from "../../core/seal.ts";
import { MINUTE, SECOND } from "../../core/time/wait.ts";
import type { Store } from "../store.ts";
import type { Tokens } from "./oauth.ts";

const MARGIN_MS = 2 * MINUTE;

/** Each account's short-lived token, sealed in the object's own storage so that it outlives sleep. */
export class AccessTokens {
  readonly #renewing = new Map<string, Promise<string>>();

  constructor(private readonly parts: { store: Store; config: Config }) {}

  /** Calls that find it expired together share one renewal. */
  async get(account: string, renew: () => Promise<Tokens>, rejected?: string): Promise<string> {
    const { store, config } = this.parts;
    const kept = store.kv.get<{ sealed: string; expires: number }>(keyOf(account));
    if (kept && kept.expires - MARGIN_MS > Date.now()) {
      const token = await unseal(config.ERRAND_SEAL_KEY, keyOf(account), kept.sealed);
      if (token !== rejected) return token;
    }
    const renewal =
      this.#renewing.get(account) ??
      renew()
        .then((tokens) => this.keep(account, tokens))
        .finally(() => this.#renewing.delete(account));
    this.#renewing.set(account, renewal);
    return renewal;
  }

  async keep(account: string, { access_token: token, expires_in: life }: Tokens): Promise<string> {
    const { store, config } = this.parts;
    const sealed = await seal(config.ERRAND_SEAL_KEY, keyOf(account), token);
    store.kv.put(keyOf(account), { sealed, expires: Date.now() + life * SECOND });
    return token;
  }

  forget(account: string): void {
    this.parts.store.kv.delete(keyOf(account));
  }
}

function keyOf(account: string): string {
  return `google/token/${account}`;
}
