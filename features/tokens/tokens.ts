import { RpcTarget } from "cloudflare:workers";
import { newId } from "../../core/ids.ts";
import type { Actor } from "../../core/policy/actor.ts";
import { Refusal } from "../../core/refusal.ts";
import { sha256 } from "../../core/wire/signing.ts";
import { OWNER, type People } from "../people/people.ts";
import type { Roles } from "../people/roles.ts";
import type { Settings } from "../settings/settings.ts";
import { tokens as table } from "../settings/tables.ts";
import type { Scope } from "./scopes.ts";

/** The installation's first workspace, which also takes tokens that an owner chose. */
export const FIRST_WORKSPACE = "main";

const MOST_TOKENS_EACH = 50;
const MOST_TOKENS = 2000;

export interface Bearer {
  actor: Actor;
  credential: string;
  scopes: Scope[] | null;
}

export interface TokenView {
  id: string;
  name: string;
  scopes: Scope[] | null;
  createdAt: Date;
}

/** A token says which workspace to ask about it. */
export function workspaceOf(token: string): string {
  return /^erd_([a-z0-9]{1,32})_[0-9a-f]{48}$/.exec(token)?.[1] ?? FIRST_WORKSPACE;
}

interface Parts {
  settings: Settings;
  people: People;
  roles: Roles;
  live: { close(whose: { credential: string }): void };
}

/** Bearer tokens. Only their hashes are stored. */
export class Tokens extends RpcTarget {
  constructor(private readonly parts: Parts) {
    super();
  }

  authenticate(hash: string): Bearer | undefined {
    const token = this.parts.settings.current.tokens.find((it) => it.hash === hash);
    const actor = token && this.parts.roles.actorOf(token.person);
    return actor && { actor, credential: token.id, scopes: token.scopes };
  }

  /** The token itself is returned this once. */
  async issue(
    person: string,
    name: string,
    { scopes, token }: { scopes?: Scope[]; token?: string } = {},
  ): Promise<{ id: string; token: string }> {
    const { settings } = this.parts;
    token ??= `erd_${settings.workspace}_${newId(24)}`;
    const row = { workspace: settings.workspace, id: newId(), person, name, scopes };
    const hash = await sha256(token);
    await settings.change((postgres) => {
      if (person !== OWNER) this.#requireRoom(person);
      return [postgres.insert(table).values({ ...row, hash })];
    });
    return { id: row.id, token };
  }

  list(person: string): TokenView[] {
    const { settings, people } = this.parts;
    return settings.current.tokens
      .filter((token) => people.get(token.person)?.id === person)
      .map(({ id, name, scopes, createdAt }) => ({ id, name, scopes, createdAt }));
  }

  async revoke(person: string, id: string): Promise<void> {
    if (!this.list(person).some((token) => token.id === id)) {
      throw new Refusal("not_found", "There is no such token.");
    }
    const { settings, live } = this.parts;
    await settings.change((postgres) => [postgres.delete(table).where(settings.row(table, id))]);
    live.close({ credential: id });
  }

  /** Every token is in the workspace's copy of its settings, which is one value of up to 2 MB. */
  #requireRoom(person: string): void {
    const isFull = this.parts.settings.current.tokens.length >= MOST_TOKENS;
    if (!isFull && this.list(person).length < MOST_TOKENS_EACH) return;
    const limits = `${MOST_TOKENS_EACH} tokens, and a workspace ${MOST_TOKENS}`;
    throw new Refusal("conflict", `A person can have ${limits}. Revoke one first.`);
  }
}
