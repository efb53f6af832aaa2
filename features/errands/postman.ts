import type { Channels } from "../../channels/index.ts";
import type { Outgoing, Route } from "../../core/channel.ts";
import { faultOf, log } from "../../core/log.ts";
import { HOUR, retryTime } from "../../core/time/wait.ts";
import type { SendResult } from "../../core/wire/host.ts";
import type { Chore, Chores } from "../chore.ts";
import type { Connection, Connections } from "../connections/connections.ts";
import type { Links } from "../connections/links.ts";
import type { Settings } from "../settings/settings.ts";
import type { Book, Errand, Letter } from "./book.ts";
import type { Outsiders } from "./outsiders.ts";
import { startOf, whom } from "./wording.ts";

/** The owner is counting on it, and had better hear soon that it is stuck. */
const GIVE_UP_AFTER_MS = HOUR;

export interface PostmanParts {
  channels: Channels;
  connections: Connections;
  settings: Settings;
  links: Links;
  scheduler: Chores;
}

/** Sends approved messages. Each keeps its id through every attempt, so it arrives once. */
export class Postman implements Chore {
  constructor(
    private readonly parts: PostmanParts,
    private readonly book: Book,
    private readonly outsiders: Outsiders,
    private readonly close: (errand: number) => void,
  ) {}

  routeTo({ id, channel, relay }: Connection, address: string): Route {
    const { settings } = this.parts;
    return {
      channel,
      connection: id,
      address,
      audience: "person",
      isSelfChat: false,
      credential: settings.secretOf(id),
      relay,
      isMasked: false,
      secrets: settings.secrets,
    };
  }

  due(): number | undefined {
    return this.book.nextForOutsider()?.due;
  }

  async work(): Promise<void> {
    const { channels, connections, links, scheduler } = this.parts;
    const { book } = this;
    // The host must know to forward the chat before an answer can come.
    await scheduler.finish(links);
    const letter = book.nextForOutsider();
    const errand = letter && book.get(letter.errand);
    if (!letter || !errand) return;
    const connection = connections.find(errand.connection);
    if (!connection) return this.#giveUp(letter, "its connection was removed");
    const objection =
      errand.closed_at === null
        ? this.outsiders.objection(connection, book.addressesOf(errand.seq))
        : "the errand was closed first";
    if (objection) return this.#giveUp(letter, objection);
    if (Date.now() - letter.at > GIVE_UP_AFTER_MS) {
      return this.#giveUp(letter, "no attempt was confirmed within an hour");
    }
    if (links.due() !== undefined) return this.#postpone(letter, letter.doubts);

    // Written first, since a crash during the attempt leaves exactly this much known.
    book.postpone(letter.seq, letter.due, letter.doubts + 1);
    const channel = channels.of(connection.channel);
    const message: Outgoing = { ...JSON.parse(letter.text), isApproved: true };
    const result = await channel
      .send(this.routeTo(connection, errand.address), message)
      .catch((error: unknown): SendResult => {
        log("warn", "send.unanswered", { channel: channel.name, ...faultOf(error) });
        return { status: "unknown" };
      });
    if (result.status === "refused") return this.#giveUp(letter, result.reason);
    if (result.status === "retry") return this.#postpone(letter, letter.doubts, result.afterMs);
    if (result.status === "unknown") return this.#postpone(letter, letter.doubts + 1);
    book.finish(letter.seq);
    book.update(errand.seq, { delivery: "sent" });
  }

  #postpone({ seq, at }: Letter, doubts: number, afterMs = 0): void {
    const now = Date.now();
    const due = Math.max(retryTime(at, now), now + afterMs);
    this.book.postpone(seq, Math.min(due, at + GIVE_UP_AFTER_MS + 1), doubts);
  }

  #giveUp({ seq, key, errand: id, doubts, text }: Letter, reason: string): void {
    const { book } = this;
    const errand = book.get(id) as Errand;
    const { plain }: Outgoing = JSON.parse(text);
    const verb = doubts > 0 ? "may not have arrived" : "was not delivered";
    const news = `Your message to ${whom(errand)} ${verb}: ${reason}.\n\n"${startOf(plain, 200)}"`;
    book.finish(seq);
    book.update(id, { delivery: doubts > 0 ? "unknown" : "failed" });
    book.post({ errand: id, key: `news/${key}`, kind: "news", text: news, at: Date.now() });
    // With nothing ever sent there is no answer to wait for.
    if (doubts === 0 && errand.closed_at === null && book.countLetters(id, "message") === 1) {
      this.close(id);
    }
  }
}
