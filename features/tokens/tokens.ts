import { RpcTarget } from "cloudflare:workers";
import { newId } from "../../core/ids.ts";
import type { Actor } from "../../core/policy/actor.ts";
import { Refusal } from "../../core/refusal.ts";
import { sha256 } from "../../core/wire/signing.ts";
import type { Access } from "../chats/access.ts";
import type { People } from "../people/people.ts";
import type { Settings } from "../settings/settings.ts";
import { tokens as table } from "../settings/tables.ts";

/** The installation's first workspace, which also takes tokens that an owner chose. */
export const FIRST_WORKSPACE = "main";

export interface TokenView {
  id: string;
  name: string;
  createdAt: Date;
}

/** A token says which workspace to ask about it. */
export function workspaceOf(token: string): string {
  return /^erd_([a-z0-9]{1,32})_[0-9a-f]{48}$/.exec(token)?.[1] ?? FIRST_WORKSPACE;
}

/** Bearer tokens. Only their hashes are stored. */
export class Tokens extends RpcTarget {
  constructor(
    private readonly settings: Settings,
    private readonly people: People,
    private readonly access: Access,
  ) {
    super();
  }

  authenticate(hash: string): Actor | undefined {
    const token = this.settings.current.tokens.find((it) => it.hash === hash);
    const holder = token && this.people.get(token.person);
    if (!holder || holder.standing === "stranger" || holder.standing === "blocked")
      return undefined;
    const person = this.access.person(holder, holder.standing);
    return { workspace: this.settings.workspace, person, audience: "person" };
  }

  /** The token itself is returned this once. */
  async issue(
    person: string,
    name: string,
    token = `erd_${this.settings.workspace}_${newId(24)}`,
  ): Promise<{ id: string; token: string }> {
    const row = { workspace: this.settings.workspace, id: newId(), person, name };
    const hash = await sha256(token);
    await this.settings.change((postgres) => [postgres.insert(table).values({ ...row, hash })]);
    return { id: row.id, token };
  }

  list(person: string): TokenView[] {
    return this.settings.current.tokens
      .filter((token) => token.person === person)
      .map(({ id, name, createdAt }) => ({ id, name, createdAt }));
  }

  async revoke(person: string, id: string): Promise<void> {
    if (!this.list(person).some((token) => token.id === id)) {
      throw new Refusal("not_found", "There is no such token.");
    }
    const { settings } = this;
    await settings.change((postgres) => [postgres.delete(table).where(settings.row(table, id))]);
  }
}
