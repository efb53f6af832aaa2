import { S_WHATSAPP_NET, type WASocket } from "@whiskeysockets/baileys";
import { faultOf, log } from "../../core/log.ts";
import type { LinkContext } from "../channel.ts";
import { Note } from "../note.ts";
import type { Problem } from "../status.ts";
import { DAY } from "../timings.ts";
import { within } from "../waiting.ts";
import type { Session } from "./session.ts";

/** Once the owner has been told, this many failed probes pass between new sockets. */
const PROBES_PER_LATE_SOCKET = 6;

export interface HearingListener {
  replaceSocket(): void;
  onChange(): void;
}

/**
 * Notices a socket that answers keep-alives and yet takes nothing in. It judges by a probe, never
 * by silence. Failed probes in a row bring a new socket, then a new process, then a report.
 */
export class Hearing {
  readonly #context: LinkContext;
  readonly #listener: HearingListener;
  readonly #trouble: Note<{ failures: number; since: number }>;
  readonly #restartedAt: Note<number>;
  #probing: Session | undefined;

  constructor(context: LinkContext, listener: HearingListener) {
    this.#context = context;
    this.#listener = listener;
    this.#trouble = new Note(context.database, context.connection, "whatsapp-deaf");
    this.#restartedAt = new Note(context.database, context.connection, "whatsapp-deaf-restart");
  }

  get problem(): Problem | undefined {
    const trouble = this.#trouble.value;
    return trouble && trouble.failures > 2 ? { code: "deaf", since: trouble.since } : undefined;
  }

  async check(session: Session): Promise<void> {
    if (this.#probing === session) return;
    this.#probing = session;
    const hears = await within(this.#context.config.timings.probeTimeout, probe(session.socket));
    if (this.#probing === session) this.#probing = undefined;
    if (session.signal.aborted) return;
    if (hears) this.#trouble.clear();
    else this.#escalate();
    this.#listener.onChange();
  }

  #escalate(): void {
    const { connection, config } = this.#context;
    const { failures: before = 0, since = Date.now() } = this.#trouble.value ?? {};
    const failures = before + 1;
    this.#trouble.set({ failures, since });
    log("warn", "host.deaf", { connection, failures });

    // A new process interrupts every other connection too, so a number gets one a day.
    if (failures === 2 && Date.now() - (this.#restartedAt.value ?? 0) > DAY) {
      this.#restartedAt.set(Date.now());
      config.restart();
    } else if (failures <= 2 || failures % PROBES_PER_LATE_SOCKET === 0) {
      this.#listener.replaceSocket();
    }
  }
}

/** Asks the server a real question, and passes through each queue that incoming stanzas wait in. */
async function probe(socket: WASocket): Promise<boolean> {
  const { messageMutex, receiptMutex, notificationMutex } = socket;
  const queues = [messageMutex, receiptMutex, notificationMutex];
  await Promise.all(queues.map((queue) => queue.mutex(() => undefined)));
  try {
    const answer: unknown = await socket.query({
      tag: "iq",
      attrs: { to: S_WHATSAPP_NET, type: "get", xmlns: "encrypt" },
      content: [{ tag: "count", attrs: {} }],
    });
    return answer !== undefined;
  } catch (error) {
    // An error from the server was heard too, and a closed socket is not this watch's business.
    log("warn", "host.probe-refused", faultOf(error));
    return true;
  }
}
