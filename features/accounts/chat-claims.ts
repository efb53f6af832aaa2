import { RpcTarget } from "cloudflare:workers";
import type { Channels } from "../../channels/index.ts";
import type { Config } from "../../core/config.ts";
import { newId } from "../../core/ids.ts";
import type { Actor } from "../../core/policy/actor.ts";
import { Refusal } from "../../core/refusal.ts";
import { MINUTE } from "../../core/time/wait.ts";
import type { Directory } from "../chats/directory.ts";
import type { Chores } from "../chore.ts";
import { OWNER, type People } from "../people/people.ts";
import type { Roles } from "../people/roles.ts";
import type { Store } from "../store.ts";
import type { Accounts } from "./accounts.ts";
import type { Enrolment } from "./enrolment.ts";
import { keyedHash } from "./keyed.ts";
import { dashboardOf } from "./setup-links.ts";

const CODE_LIFE_MS = 10 * MINUTE;

interface Code {
  hash: string;
  person: string;
  expires: number;
}

interface Parts {
  store: Store;
  config: Config;
  scheduler: Chores;
  channels: Channels;
  directory: Directory;
  people: People;
  roles: Roles;
  accounts: Accounts;
  enrolment: Enrolment;
}

/** How a chat's person and an account become one. The word always comes from that person's chat. */
export class ChatClaims extends RpcTarget {
  constructor(private readonly parts: Parts) {
    super();
  }

  /** A link to make their account or reset its password. The owner's is reset only at the machine. */
  entrance(actor: Actor): { url: string; email?: string; isOneTime: boolean } {
    const { config, accounts, enrolment } = this.parts;
    const person = this.#claimant(actor);
    const email = accounts.of(person)?.email;
    if (email && person === OWNER) return { url: dashboardOf(config), email, isOneTime: false };
    return { url: enrolment.linkFor(person).url, email, isOneTime: true };
  }

  /** A person's new code replaces their last. */
  issueCode(person: string): { code: string; command: string; expires: Date } {
    if (!this.parts.accounts.of(person)) throw new Refusal("conflict", "You have no account yet.");
    const code = newId(5).toUpperCase();
    const expires = Date.now() + CODE_LIFE_MS;
    const others = this.#codes().filter((it) => it.person !== person);
    this.#keep([...others, { hash: this.#hashOf(code), person, expires }]);
    return { code, command: `/link ${code}`, expires: new Date(expires) };
  }

  /** Gives the email address of the account that a code would hand the actor's chats to. */
  accountFor(actor: Actor, code: string): string {
    return this.#match(actor, code).email;
  }

  link(actor: Actor, code: string): string {
    const { people, scheduler } = this.parts;
    const { claimant, holder, email } = this.#match(actor, code);
    this.#keep(this.#codes().filter(({ hash }) => hash !== this.#hashOf(code)));
    people.unite(holder, claimant);
    scheduler.wake();
    return email;
  }

  #match(actor: Actor, typed: string): { claimant: string; holder: string; email: string } {
    const { roles, accounts } = this.parts;
    const claimant = this.#claimant(actor);
    if (accounts.of(claimant)) throw new Refusal("conflict", "This chat already has an account.");
    if (claimant === OWNER) {
      throw new Refusal("forbidden", "The owner's chat is never handed to another account.");
    }
    const code = this.#codes().find(({ hash }) => hash === this.#hashOf(typed));
    const holder = code && roles.actorOf(code.person)?.person.id;
    const email = holder && accounts.of(holder)?.email;
    if (holder && email) return { claimant, holder, email };
    throw new Refusal(
      "gone",
      "That code is wrong or has expired. Make a new one in the dashboard.",
    );
  }

  /** An API token can write in the other chats, and must not gain a password by it. */
  #claimant({ person, chat }: Actor): string {
    const { directory, channels, roles } = this.parts;
    const connection = directory.get(chat)?.connection;
    if (!connection || !channels.of(connection).linking) {
      throw new Refusal("forbidden", "Send that in your own chat on WhatsApp or Telegram.");
    }
    if (roles.actorOf(person.id)) return person.id;
    throw new Refusal("forbidden", "The dashboard is for people whom an admin has allowed.");
  }

  #codes(): Code[] {
    const codes = this.parts.store.kv.get<Code[]>("linkCodes") ?? [];
    return codes.filter(({ expires }) => expires > Date.now());
  }

  #keep(codes: Code[]): void {
    this.parts.store.kv.put("linkCodes", codes);
  }

  #hashOf(code: string): string {
    return keyedHash(this.parts.config, "code", code.normalize("NFKC").toUpperCase());
  }
}
