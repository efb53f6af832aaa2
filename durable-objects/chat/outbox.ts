import type { Channels } from "../../channels/index.ts";
import type { Outgoing, Quote, Route } from "../../core/channel.ts";
import { faultOf, log } from "../../core/log.ts";
import { compose } from "../../core/reply/compose.ts";
import { DAY, HOUR, retryTime, SECOND } from "../../core/time/wait.ts";
import type { SendResult } from "../../core/wire/host.ts";
import type { Chore } from "../../features/chore.ts";
import type { ChatState } from "../../features/conversation/actions.ts";
import type { Store } from "../../features/store.ts";
import type { Reports } from "./reports.ts";

/** A reply that has not gone by then would only confuse. */
const GIVE_UP_AFTER_MS = 3 * DAY;
const KEPT_MS = 7 * DAY;
/** Where a channel cannot deduplicate, each attempt with no verdict may be one more copy. */
const MAX_DOUBTS = 3;
/** A route is confirmed when a reply is queued. After this long it is confirmed again. */
const ROUTE_GOOD_MS = 2 * SECOND;

type State = "queued" | "sent" | "failed" | "unknown";

interface Row {
  seq: number;
  message: string;
  /** How many attempts left with no verdict. */
  doubts: number;
  at: number;
  due: number;
}

export interface SentMessage {
  seq: number;
  text: string;
  at: number;
}

interface Parts {
  store: Store;
  channels: Channels;
  reports: Reports;
  currentRoute(): Promise<Route | undefined>;
}

/** A chat's outgoing messages. Each gets its id when it is queued, and they leave in order. */
export class Outbox implements Chore {
  #confirmed: { route: Route; until: number } | undefined;

  constructor(private readonly parts: Parts) {}

  /** Resolves nothing and waits for nothing, so it is durable with the caller's other writes. */
  say(route: Route, markdown: string, quote?: Quote): boolean {
    const { store, channels } = this.parts;
    const now = Date.now();
    const messages = compose(channels.of(route.channel), route, markdown, quote);
    for (const message of messages) {
      const query = `INSERT INTO outbox (message, state, at, due) VALUES (?1, 'queued', ?2, ?2)
        RETURNING seq`;
      const { seq = 0 } = store.one<Row>(query, JSON.stringify(message), now) ?? {};
      if (seq % 100 === 0)
        store.run("DELETE FROM outbox WHERE due IS NULL AND at < ?", now - KEPT_MS);
    }
    this.#confirmed = { route, until: now + ROUTE_GOOD_MS };
    return messages.length > 0;
  }

  sentAfter(seq: number): SentMessage[] {
    return this.parts.store.all(
      `SELECT seq, message ->> 'text' AS text, at FROM outbox
       WHERE seq > ? AND state = 'sent' ORDER BY seq LIMIT 100`,
      seq,
    );
  }

  unsent(): ChatState["unsent"] {
    const counts = this.parts.store.all<{ state: State; count: number }>(
      "SELECT state, count(*) AS count FROM outbox WHERE at > ? GROUP BY state",
      Date.now() - KEPT_MS,
    );
    const count = (state: State): number => counts.find((it) => it.state === state)?.count ?? 0;
    return { queued: count("queued"), failed: count("failed"), unknown: count("unknown") };
  }

  /** A message from the chat shows that its channel works again. */
  hurry(): void {
    const now = Date.now();
    this.parts.store.run("UPDATE outbox SET due = ?1 WHERE due > ?1 + ?2", now, 30 * SECOND);
  }

  due(): number | undefined {
    return this.#head()?.due;
  }

  async work(): Promise<void> {
    const isConfirmed = this.#confirmed && Date.now() < this.#confirmed.until;
    const route = isConfirmed ? this.#confirmed?.route : await this.parts.currentRoute();
    const row = this.#head();
    if (!row) return;
    if (!route) return this.#close(row, row.doubts > 0 ? "unknown" : "failed");

    const channel = this.parts.channels.of(route.channel);
    const hasDoubtedEnough = !channel.traits.deduplicates && row.doubts >= MAX_DOUBTS;
    if (hasDoubtedEnough || Date.now() - row.at > GIVE_UP_AFTER_MS) {
      return this.#giveUp(row, "no attempt was confirmed");
    }

    // Written first, since a crash during the attempt leaves exactly this much known.
    this.#mark(row.seq, "unknown", row.doubts + 1, row.due);
    const message: Outgoing = JSON.parse(row.message);
    const result = await channel.send(route, message).catch((error: unknown): SendResult => {
      log("warn", "send.unanswered", { channel: channel.name, ...faultOf(error) });
      return { status: "unknown" };
    });
    this.#record(row, result);
  }

  #record(row: Row, result: SendResult): void {
    if (result.status === "sent") return this.#close(row, "sent", result.ref);
    if (result.status === "refused") return this.#giveUp(row, result.reason);

    this.#confirmed = undefined;
    const now = Date.now();
    const doubts = row.doubts + (result.status === "unknown" ? 1 : 0);
    const afterMs = result.status === "retry" ? (result.afterMs ?? 0) : 0;
    const due = Math.max(retryTime(row.at, now), now + afterMs);
    this.#mark(row.seq, doubts > 0 ? "unknown" : "queued", doubts, due);
  }

  #giveUp(row: Row, reason: string): void {
    this.#close(row, row.doubts > 0 ? "unknown" : "failed");
    const { reports } = this.parts;
    reports.decision(`reply/${row.seq}`, "undelivered");
    const verb = row.doubts > 0 ? "may not have arrived" : "was not delivered";
    reports.alert("undelivered", `A message to {chat} ${verb}: ${reason}.`, HOUR);
  }

  #close({ seq, doubts }: Row, state: State, ref?: string): void {
    const query = "UPDATE outbox SET state = ?, doubts = ?, ref = ?, due = NULL WHERE seq = ?";
    this.parts.store.run(query, state, doubts, ref, seq);
  }

  #mark(seq: number, state: State, doubts: number, due: number): void {
    const query = "UPDATE outbox SET state = ?, doubts = ?, due = ? WHERE seq = ?";
    this.parts.store.run(query, state, doubts, due, seq);
  }

  #head(): Row | undefined {
    return this.parts.store.one("SELECT * FROM outbox WHERE due IS NOT NULL ORDER BY seq LIMIT 1");
  }
}
