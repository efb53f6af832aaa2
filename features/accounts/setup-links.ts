import type { Config } from "../../core/config.ts";
import { newId } from "../../core/ids.ts";
import type { Role } from "../../core/policy/actor.ts";
import { Refusal } from "../../core/refusal.ts";
import type { Store } from "../store.ts";
import { keyedHash } from "./keyed.ts";

const MOST_LINKS = 500;

/** For a person who exists, or an invitation that makes a new one. */
export type Grant = { person: string } | { role: Role; name?: string; inviter: string };

export interface SetupLink {
  url: string;
  expires: Date;
}

export function dashboardOf({ ERRAND_PUBLIC_URL, ERRAND_LOCAL_URL }: Config): string {
  const address = ERRAND_PUBLIC_URL ?? ERRAND_LOCAL_URL;
  if (address) return new URL(address).origin;
  throw new Refusal("unavailable", "Links need the dashboard's address. Set ERRAND_PUBLIC_URL.");
}

/** A link says which workspace to ask about it. */
export function workspaceOfLink(token: string): string | undefined {
  return /^([a-z0-9]{1,32})-[0-9a-f]{40}$/.exec(token)?.[1];
}

export function linkIsGone(): Refusal {
  return new Refusal("gone", "This link was used, replaced or has expired. Ask for a new one.");
}

/** One-time links that let someone choose a password. Only their hashes are stored. */
export class SetupLinks {
  constructor(private readonly parts: { id: string; store: Store; config: Config }) {}

  /** A person's new link replaces their last. */
  issue(grant: Grant, lifeMs: number): SetupLink {
    const { id, store, config } = this.parts;
    const token = `${id}-${newId(20)}`;
    // What follows # is sent to no server, and so reaches no log or link preview.
    const url = `${dashboardOf(config)}/setup#${token}`;
    const person = "person" in grant ? grant.person : null;
    store.run("DELETE FROM setup_links WHERE expires <= ? OR person = ?", Date.now(), person);
    const query = "SELECT 1 FROM setup_links WHERE person IS NULL LIMIT 1 OFFSET ?";
    if (!person && store.one(query, MOST_LINKS - 1)) {
      throw new Refusal(
        "conflict",
        `${MOST_LINKS} invitations are open. Wait until some are used.`,
      );
    }
    const expires = Date.now() + lifeMs;
    const row = [this.#hashOf(token), person, JSON.stringify(grant), expires];
    store.run("INSERT INTO setup_links VALUES (?, ?, ?, ?)", ...row);
    return { url, expires: new Date(expires) };
  }

  read(token: string): Grant {
    const query = "SELECT grants FROM setup_links WHERE hash = ? AND expires > ?";
    const row = this.parts.store.one<{ grants: string }>(query, this.#hashOf(token), Date.now());
    if (!row) throw linkIsGone();
    return JSON.parse(row.grants);
  }

  spend(token: string): void {
    this.parts.store.run("DELETE FROM setup_links WHERE hash = ?", this.#hashOf(token));
  }

  withdraw(person: string): void {
    this.parts.store.run("DELETE FROM setup_links WHERE person = ?", person);
  }

  #hashOf(token: string): string {
    return keyedHash(this.parts.config, "link", token);
  }
}
