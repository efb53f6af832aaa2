import { newId } from "../../core/ids.ts";
import type { Usage } from "../../core/model/types.ts";
import { MINUTE, within } from "../../core/time/wait.ts";
import { dayIn } from "../../core/time/zone.ts";
import type { Settings } from "../settings/settings.ts";
import type { Store } from "../store.ts";

/** After this long, a reservation is taken to belong to a crashed turn, and is not waited for. */
const HELD_MS = 2 * MINUTE;

/** The proof of a reservation, which its holder hands back to settle it. */
export interface Ticket {
  id: string;
  day: string;
  tokens: number;
}

/**
 * The workspace's daily tokens. A reservation is written as spent and corrected when it settles,
 * so one that a crash leaves open needs no cleaning up.
 */
export class Budget {
  readonly #held = new Map<string, Ticket & { until: number }>();
  #settled = Promise.withResolvers<void>();

  constructor(
    private readonly store: Store,
    private readonly settings: Settings,
  ) {}

  /** Resolves with undefined if the budget is spent. */
  async reserve(most: Usage): Promise<Ticket | undefined> {
    for (;;) {
      const { timezone, dailyTokens } = this.settings.current.workspace;
      const day = dayIn(Date.now(), timezone);
      const spent = this.#spent(day);
      if (spent < dailyTokens) return this.#hold(day, most.input + most.output);

      // Calls in flight usually cost far less than they reserved, so wait to see what is left.
      const held = [...this.#held.values()].filter((it) => it.day === day && it.until > Date.now());
      if (spent - held.reduce((sum, { tokens }) => sum + tokens, 0) >= dailyTokens)
        return undefined;
      await within(HELD_MS / 8, this.#settled.promise);
    }
  }

  settle({ id, day, tokens }: Ticket, usage: Usage | undefined): void {
    if (usage) this.#add(day, usage.input + usage.output - tokens, usage.cached, 0);
    this.#held.delete(id);
    this.#settled.resolve();
    this.#settled = Promise.withResolvers();
  }

  #hold(day: string, tokens: number): Ticket {
    const ticket = { id: newId(), day, tokens };
    this.#add(day, tokens, 0, 1);
    this.#held.set(ticket.id, { ...ticket, until: Date.now() + HELD_MS });
    return ticket;
  }

  #spent(day: string): number {
    const query = "SELECT tokens FROM spending WHERE day = ? AND scope = 'workspace'";
    return this.store.one<{ tokens: number }>(query, day)?.tokens ?? 0;
  }

  #add(day: string, tokens: number, cached: number, calls: number): void {
    this.store.run(
      `INSERT INTO spending VALUES (?1, 'workspace', ?2, ?3, ?4)
       ON CONFLICT DO UPDATE SET tokens = tokens + ?2, cached = cached + ?3, calls = calls + ?4`,
      day,
      tokens,
      cached,
      calls,
    );
  }
}
