import { CLOCK_TOLERANCE_S, type Signer, TOKEN_LIFETIME_S } from "../core/wire/signing.ts";
import type { Database } from "./database.ts";

/** A token can be valid for its lifetime, plus the tolerance on the signer's clock and on ours. */
const REMEMBER_MS = (TOKEN_LIFETIME_S + 2 * CLOCK_TOLERANCE_S) * 1000;

/** Admits each of the Worker's tokens once, also across a restart. */
export class Gate {
  readonly #signer: Signer;
  readonly #database: Database;

  constructor(signer: Signer, database: Database) {
    this.#signer = signer;
    this.#database = database;
  }

  async admits(authorization: string | undefined, path: string, body: string): Promise<boolean> {
    const id = await this.#signer.verify(authorization, { recipient: "host", path, body });
    if (!id) return false;
    return (
      this.#database.run("INSERT OR IGNORE INTO used_tokens VALUES (?, ?)", id, Date.now()) > 0
    );
  }

  /** Whether a token is the Worker's, so that it is worth reading a large body for. */
  async expects(authorization: string | undefined, path: string): Promise<boolean> {
    return (await this.#signer.claimsIn(authorization, { recipient: "host", path })) !== undefined;
  }

  prune(): void {
    // Twice what is needed, in case the signer's clock is further ahead than it should be.
    this.#database.run("DELETE FROM used_tokens WHERE at < ?", Date.now() - 2 * REMEMBER_MS);
  }
}
