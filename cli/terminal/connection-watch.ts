import type { Api, Connection } from "../api.ts";
import type { LogFile } from "../stack/log-file.ts";
import { ConnectionDisplay } from "./connections.ts";
import { messageOf } from "./output.ts";

const POLL_MS = 500;
/** The host logs a change before the Worker has heard of it. */
const SETTLE_MS = 2000;

/** Shows connections as they change. It asks the Worker only while one pairs or has just changed. */
export class ConnectionWatch implements Disposable {
  readonly #display = new ConnectionDisplay();
  #isDue = false;
  #lookUntil = Date.now() + SETTLE_MS;
  #isStopped = false;

  constructor(
    private readonly api: Api,
    private readonly log: LogFile,
  ) {
    log.on("entry", ({ event }) => {
      if (event !== "host.link") return;
      this.#lookUntil = Date.now() + SETTLE_MS;
      this.#lookSoon();
    });
  }

  /** Gives undefined if the Worker did not answer. */
  async look(): Promise<Connection[] | undefined> {
    const connections = await this.api.connections().catch((error) => {
      this.log.write("launcher", { level: "warn", event: "watch.failed", text: messageOf(error) });
      return undefined;
    });
    if (this.#isStopped) return undefined;
    for (const connection of connections ?? []) this.#display.show(connection);
    const isPairing = connections?.some(({ state }) => state === "pairing");
    if (isPairing || Date.now() < this.#lookUntil) this.#lookSoon();
    return connections;
  }

  #lookSoon(): void {
    if (this.#isDue) return;
    this.#isDue = true;
    setTimeout(() => {
      this.#isDue = false;
      if (!this.#isStopped) void this.look();
    }, POLL_MS);
  }

  [Symbol.dispose](): void {
    this.#isStopped = true;
  }
}
