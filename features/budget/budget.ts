import { RpcTarget } from "cloudflare:workers";
import { newId } from "../../core/ids.ts";
import type { Usage } from "../../core/model/types.ts";
import { type Actor, adminsInPrivate } from "../../core/policy/actor.ts";
import { literal } from "../../core/reply/literal.ts";
import { DAY, MINUTE, SECOND, within } from "../../core/time/wait.ts";
import { dayIn } from "../../core/time/zone.ts";
import type { OverBudget } from "../../core/turn/ask.ts";
import type { Alerts } from "../alerts/alerts.ts";
import type { Models, Named } from "../models/models.ts";
import { tariffOf } from "../models/prices.ts";
import type { People } from "../people/people.ts";
import type { Settings } from "../settings/settings.ts";
import type { Budgets } from "../settings/tables.ts";
import type { Store } from "../store.ts";
import {
  type Amount,
  type Account,
  accountsOf,
  describeShare,
  limitOf,
  shareOf,
} from "./accounts.ts";

/** After this long, a reservation is taken to belong to a crashed turn, and is not waited for. */
const HELD_MS = 2 * MINUTE;
const WARNING_SHARE = 0.8;

/** Whom a model call is charged to, besides the workspace. */
export interface Payer {
  person: string;
  job?: number;
}

/** The proof of a reservation, which its holder hands back to settle it. */
export interface Ticket extends Amount {
  id: string;
  day: string;
  accounts: Account[];
  model: Named;
}

export interface Spending extends Amount {
  cached: number;
  calls: number;
}

export interface UsageView extends Spending {
  account: Account;
  name: string;
  limit: Budgets["workspace"];
}

interface Parts {
  store: Store;
  settings: Settings;
  people: People;
  models: Models;
  alerts: Alerts;
}

/**
 * Daily budgets. A reservation is written as spent and corrected when it settles, so one that a
 * crash leaves open needs no cleaning up. A call is let through only while everything spent and
 * reserved is under each limit, so the most that any race can overshoot is one call.
 */
export class Budget extends RpcTarget {
  readonly #held = new Map<string, Ticket & { until: number }>();
  #settled = Promise.withResolvers<void>();

  constructor(private readonly parts: Parts) {
    super();
  }

  async reserve(payer: Payer, model: Named, most: Usage): Promise<Ticket | OverBudget> {
    const tariff = await tariffOf(this.parts.models.priced(model));
    const accounts = accountsOf(payer);
    for (;;) {
      const day = this.#today();
      const full = accounts.filter(
        (account) => this.#share(account, this.#spent(day, account)) >= 1,
      );
      if (full.length === 0) {
        const ticket = {
          id: newId(),
          day,
          accounts,
          model,
          tokens: most.input + most.output,
          dollars: tariff(most),
        };
        this.#add(ticket, { ...ticket, cached: 0, calls: 1 });
        this.#held.set(ticket.id, { ...ticket, until: Date.now() + HELD_MS });
        return ticket;
      }
      // Calls in flight usually cost far less than they reserved, so wait to see what is left.
      const spent = full.find(
        (account) => this.#share(account, this.#settledIn(day, account)) >= 1,
      );
      if (spent) {
        this.#tellOwner(day, spent);
        return { overBudget: spent.split("/")[0] as OverBudget["overBudget"] };
      }
      await within(15 * SECOND, this.#settled.promise);
    }
  }

  async settle(ticket: Ticket, usage: Usage | undefined): Promise<void> {
    if (usage) {
      const dollars =
        (await tariffOf(this.parts.models.priced(ticket.model)))(usage) - ticket.dollars;
      const tokens = usage.input + usage.output - ticket.tokens;
      this.#add(ticket, { tokens, dollars, cached: usage.cached, calls: 0 });
    }
    this.#held.delete(ticket.id);
    for (const account of ticket.accounts) this.#tellOwner(ticket.day, account);
    this.#settled.resolve();
    this.#settled = Promise.withResolvers();
  }

  /** Today's figures: the actor's own, and for an admin in private everyone's, largest first. */
  usage(actor: Actor): { day: string; items: UsageView[] } {
    const day = this.#today();
    const query = "SELECT scope FROM spending WHERE day = ? ORDER BY tokens DESC LIMIT 200";
    const own: Account = `person/${actor.person.id}`;
    const others = this.parts.store.all<{ scope: Account }>(query, day).map(({ scope }) => scope);
    const accounts = new Set<Account>(
      adminsInPrivate(actor) ? ["workspace", own, ...others] : [own],
    );
    const { budgets } = this.parts.settings.current.workspace;
    const items = Array.from(accounts, (account) => ({
      account,
      name: account === own ? "You" : this.#nameOf(account),
      ...this.#settledIn(day, account),
      limit: limitOf(budgets, account),
    }));
    return { day, items };
  }

  limits(): Budgets {
    return this.parts.settings.current.workspace.budgets;
  }

  /** Null in `people` puts that person back on the usual limit. */
  async setLimits(
    changes: Partial<Omit<Budgets, "people">>,
    people: Record<string, Budgets["person"] | null>,
  ): Promise<void> {
    await this.parts.settings.update(({ budgets }) => {
      const own = Object.entries({ ...budgets.people, ...people }).flatMap(([id, limit]) =>
        limit ? [[id, limit]] : [],
      );
      return { budgets: { ...budgets, ...changes, people: Object.fromEntries(own) } };
    });
  }

  #tellOwner(day: string, account: Account): void {
    const spent = this.#settledIn(day, account);
    const limit = limitOf(this.limits(), account);
    const share = shareOf(spent, limit);
    if (share < WARNING_SHARE) return;
    const figures = describeShare(spent, limit);
    const news =
      share >= 1
        ? `${this.#nameOf(account)} has spent today's budget: ${figures}. Until midnight it gets no more from the model. Commands and reminders still work.`
        : `${this.#nameOf(account)} has used ${Math.floor(share * 100)}% of today's budget: ${figures}.`;
    // A limit that is raised and then reached is news again.
    const topic = `budget/${day}/${account}/${limit.tokens}/${limit.dollars}/${share >= 1}`;
    this.parts.alerts.raise({ topic, text: literal(news), oncePerMs: 2 * DAY });
  }

  #nameOf(account: Account): string {
    const [kind, id = ""] = account.split("/");
    if (kind === "person") return this.parts.people.get(id)?.name ?? "Someone";
    return kind === "job" ? `Task ${id}` : "The workspace";
  }

  #today(): string {
    return dayIn(Date.now(), this.parts.settings.current.workspace.timezone);
  }

  #share(account: Account, spent: Amount): number {
    return shareOf(spent, limitOf(this.limits(), account));
  }

  #spent(day: string, account: Account): Spending {
    const query = "SELECT tokens, dollars, cached, calls FROM spending WHERE day = ? AND scope = ?";
    return (
      this.parts.store.one(query, day, account) ?? { tokens: 0, dollars: 0, cached: 0, calls: 0 }
    );
  }

  /** What is spent, without the reservations that are still expected to settle. */
  #settledIn(day: string, account: Account): Spending {
    const spent = this.#spent(day, account);
    const now = Date.now();
    for (const held of this.#held.values()) {
      if (held.until <= now) this.#held.delete(held.id);
      else if (held.day === day && held.accounts.includes(account)) {
        spent.tokens -= held.tokens;
        spent.dollars -= held.dollars;
      }
    }
    return spent;
  }

  #add({ day, accounts }: Ticket, { tokens, cached, calls, dollars }: Spending): void {
    this.parts.store.run(
      `INSERT INTO spending SELECT ?1, value, ?3, ?4, ?5, ?6 FROM json_each(?2) WHERE true
       ON CONFLICT DO UPDATE SET
         tokens = tokens + ?3, cached = cached + ?4, calls = calls + ?5, dollars = max(0, dollars + ?6)`,
      day,
      JSON.stringify(accounts),
      tokens,
      cached,
      calls,
      dollars,
    );
  }
}
