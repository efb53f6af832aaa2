import type { Agent } from "node:http";
import type { ConnectionState } from "@whiskeysockets/baileys";
import { faultOf, log } from "../../core/log.ts";
import { Note } from "../note.ts";
import type { Problem, Report } from "../status.ts";
import { reconnectDelay, within } from "../waiting.ts";
import type { Account } from "./account.ts";
import { closeCodeOf, type Ending, ENDINGS, OUTDATED, RESTART_REQUIRED } from "./disconnect.ts";
import type { MediaServer } from "./media-server.ts";
import { offerPairing } from "./pairing.ts";
import { retryCounts } from "./retry-counts.ts";
import { Session } from "./session.ts";
import { webVersion } from "./web-version.ts";

/** A round is one socket, whose QR codes last under three minutes. */
const PAIRING_ROUNDS = 3;
const REFUSALS_UNTIL_OUTDATED = 3;

export interface DiallerOptions {
  agent: Agent;
  media: MediaServer;
  onSession(session: Session): void;
  onOpen(session: Session): void;
  onChange(): void;
}

/** Keeps one socket to WhatsApp, pairing first if need be, and decides what each close means. */
export class Dialler {
  readonly #account: Account;
  readonly #options: DiallerOptions;
  readonly #retryCounts = retryCounts();
  readonly #halt: Note<Ending & { since: number; attempt: number }>;
  #attempt: number | undefined;
  #pairingNumber: string | undefined;
  #session: Session | undefined;
  /** Aborts when the dial that is planned or under way is no longer wanted. */
  #dialling = new AbortController();
  #openedAt: number | undefined;
  #opening = Promise.withResolvers<void>();
  #offer: Pick<Report, "qr" | "code"> | undefined;
  #hasOffered = false;
  #failures = 0;
  #versionRefusals: { count: number; since: number } | undefined;

  constructor(account: Account, options: DiallerOptions) {
    const { database, connection, signal } = account.context;
    this.#account = account;
    this.#options = options;
    this.#halt = new Note(database, connection, "whatsapp-halt");
    signal.addEventListener("abort", () => this.hangUp());
  }

  get report(): Report {
    const halt = this.#halt.value;
    if (halt) return { state: halt.state, problem: { code: halt.problem, since: halt.since } };
    if (!this.#isPaired) return { state: "pairing", ...this.#offer };
    if (this.#openedAt) return { state: "connected" };
    const { count = 0, since = 0 } = this.#versionRefusals ?? {};
    const problem: Problem = { code: "outdated", since };
    return {
      state: "reconnecting",
      problem: count >= REFUSALS_UNTIL_OUTDATED ? problem : undefined,
    };
  }

  /** The open session, after a short wait if one is on its way. */
  async connected(): Promise<Session | undefined> {
    if (this.report.state === "reconnecting") {
      await within(this.#account.context.config.timings.connectionWait, this.#opening.promise);
    }
    return this.#openedAt ? this.#session : undefined;
  }

  /** Starts afresh if a person asked for that. A working session is never given up for it. */
  follow(attempt: number): void {
    const { pairingNumber } = this.#account.settings;
    const isNewPairing = !this.#isPaired && pairingNumber !== this.#pairingNumber;
    const isNew = attempt !== this.#attempt || isNewPairing;
    [this.#attempt, this.#pairingNumber] = [attempt, pairingNumber];
    if (!isNew || this.#openedAt || this.#halt.value?.attempt === attempt) return;
    this.#halt.clear();
    [this.#failures, this.#hasOffered] = [0, false];
    this.#dialAfter(0);
  }

  replaceSocket(): void {
    this.#onClose(undefined);
  }

  hangUp(): void {
    this.#dialling.abort();
    this.#session?.end();
    if (this.#openedAt) this.#opening = Promise.withResolvers();
    [this.#session, this.#openedAt, this.#offer] = [undefined, undefined, undefined];
  }

  get #isPaired(): boolean {
    return this.#account.addresses.self.length > 0;
  }

  #dialAfter(delayMs: number): void {
    this.hangUp();
    this.#dialling = new AbortController();
    const { signal } = this.#dialling;
    const timer = setTimeout(() => {
      this.#dial(signal).catch((error: unknown) => {
        const { connection } = this.#account.context;
        log("error", "host.dial-failed", { connection, ...faultOf(error) });
        if (!signal.aborted) this.#onClose(undefined);
      });
    }, delayMs);
    signal.addEventListener("abort", () => clearTimeout(timer));
  }

  async #dial(signal: AbortSignal): Promise<void> {
    const account = this.#account;
    const { agent, media } = this.#options;
    const version = await webVersion(account.context, agent, this.#versionRefusals !== undefined);
    if (signal.aborted) return;

    const session = new Session(account, { version, agent, media, retryCounts: this.#retryCounts });
    this.#session = session;
    this.#options.onSession(session);
    session.socket.ev.on("connection.update", (update) => {
      if (!signal.aborted) this.#onUpdate(session, update);
    });
    if (this.#isPaired) return this.#limitLogin(signal);
    offerPairing(session.socket, this.#pairingNumber, {
      show: (offer) => {
        if (signal.aborted) return;
        [this.#offer, this.#hasOffered] = [offer, true];
        this.#options.onChange();
      },
      onPasskey: () => {
        if (!signal.aborted) this.#stop({ state: "stopped", problem: "passkey" });
      },
    });
  }

  /** Baileys would keep a socket that answers keep-alives and never finishes logging in. */
  #limitLogin(signal: AbortSignal): void {
    const timer = setTimeout(() => {
      if (!this.#openedAt) this.replaceSocket();
    }, this.#account.context.config.timings.login);
    signal.addEventListener("abort", () => clearTimeout(timer));
  }

  #onUpdate(session: Session, update: Partial<ConnectionState>): void {
    if (update.reachoutTimeLock) this.#account.restriction.follow(update.reachoutTimeLock);
    if (update.isNewLogin) {
      this.#failures = 0;
      this.#options.onChange();
    }
    if (update.connection === "close") this.#onClose(closeCodeOf(update.lastDisconnect?.error));
    if (update.connection === "open") {
      [this.#openedAt, this.#versionRefusals] = [Date.now(), undefined];
      this.#opening.resolve();
      this.#options.onOpen(session);
      this.#options.onChange();
    }
  }

  #onClose(code: number | undefined): void {
    const { connection, config } = this.#account.context;
    const now = Date.now();
    log("info", "host.socket-closed", { connection, code });
    // A socket that opens only to close again must not reset the wait.
    if (this.#openedAt && now - this.#openedAt >= config.timings.stableUptime) this.#failures = 0;
    this.#failures++;
    if (code === OUTDATED) {
      const { count = 0, since = now } = this.#versionRefusals ?? {};
      this.#versionRefusals = { count: count + 1, since };
    }

    const ending = this.#isPaired ? ENDINGS[code ?? 0] : this.#pairingEnding(code);
    if (ending) return this.#stop(ending);
    const isExpected = code === RESTART_REQUIRED && this.#failures === 1;
    this.#dialAfter(isExpected ? 0 : reconnectDelay(this.#failures, config.timings));
    this.#options.onChange();
  }

  #pairingEnding(code: number | undefined): Ending | undefined {
    if (this.#failures < PAIRING_ROUNDS) return undefined;
    if (code === OUTDATED) return { state: "stopped", problem: "outdated" };
    return { state: "stopped", problem: this.#hasOffered ? "pairing-failed" : "unreachable" };
  }

  #stop(ending: Ending): void {
    const { context, keys, addresses } = this.#account;
    this.hangUp();
    context.database.durably(() => {
      this.#halt.set({ ...ending, since: Date.now(), attempt: this.#attempt ?? 0 });
      if (ending.state !== "logged-out") return;
      keys.retire();
      addresses.self = [];
    });
    this.#options.onChange();
  }
}
