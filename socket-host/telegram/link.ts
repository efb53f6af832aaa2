import * as z from "zod";
import {
  ALLOWED_UPDATES,
  TelegramCall,
  TelegramDownload,
  type TelegramLink,
} from "../../channels/telegram/wire.ts";
import { faultOf, log } from "../../core/log.ts";
import type { Answer } from "../answer.ts";
import type { Link, LinkContext } from "../channel.ts";
import { type HttpResponse, NetworkError } from "../http-client.ts";
import { Note } from "../note.ts";
import type { Problem, Report } from "../status.ts";
import { pause, reconnectDelay } from "../waiting.ts";
import { BotApi, BotApiError, POLL_SECONDS } from "./bot-api.ts";
import { Pump } from "./pump.ts";

const Me = z.object({ id: z.int(), username: z.string() });

/** One run of a bot under unchanged settings. */
interface Run {
  settings: TelegramLink;
  attempt: number;
  api: BotApi;
  ender: AbortController;
  /** Set once the bot is known and its webhook is set or deleted. */
  bot?: { id: string; hasWebhook: boolean };
}

/** Registers a bot's webhook, or polls for it. */
export class BotLink implements Link<TelegramLink> {
  readonly calls = {
    call: (body: unknown) => this.#call(TelegramCall.parse(body)),
    download: (body: unknown) => this.#download(TelegramDownload.parse(body)),
  };
  readonly #context: LinkContext;
  readonly #pump: Pump;
  readonly #self: Note<string[]>;
  #run: Run | undefined;

  constructor(context: LinkContext) {
    this.#context = context;
    this.#pump = new Pump(context);
    this.#self = new Note(context.database, context.connection, "self");
    context.signal.addEventListener("abort", () => this.#run?.ender.abort());
  }

  follow(settings: TelegramLink, attempt: number): void {
    const previous = this.#run;
    const isSame = JSON.stringify(settings) === JSON.stringify(previous?.settings);
    if (isSame && attempt === previous?.attempt) return;
    previous?.ender.abort();
    if (previous && previous.settings.token !== settings.token) this.#self.clear();
    const api = new BotApi(settings, this.#context.config.env.TELEGRAM_PROXY);
    this.#run = { settings, attempt, api, ender: new AbortController() };
    this.#report({ state: "reconnecting" });
    void this.#keepReceiving(this.#run);
  }

  async unlink(): Promise<void> {
    const run = this.#run;
    run?.ender.abort();
    if (run?.settings.webhook) await run.api.call("deleteWebhook", {}, this.#context.signal);
  }

  async #keepReceiving(run: Run): Promise<void> {
    const { connection, config } = this.#context;
    const { signal } = run.ender;
    let failures = 0;
    let conflict: Problem | undefined;

    while (!signal.aborted) {
      try {
        if (!run.bot) {
          run.bot = await this.#register(run);
          this.#report({ state: "connected", bypassesHost: run.bot.hasWebhook });
          if (run.bot.hasWebhook) return;
          failures = 0;
        }
        // After a failure a short poll shows at once that all is well. A rival would not show in it.
        const timeout = failures > 0 && !conflict ? 0 : POLL_SECONDS;
        await this.#pump.poll(run.api, run.bot.id, timeout, signal);
        if (failures > 0) this.#report({ state: "connected" });
        [failures, conflict] = [0, undefined];
      } catch (error) {
        if (signal.aborted) return;
        log("warn", "host.telegram-failed", { connection, ...faultOf(error) });
        const refusal = error instanceof BotApiError ? error : undefined;
        const since = Date.now();
        if (refusal?.code === 401 || refusal?.code === 404) {
          return this.#report({ state: "stopped", problem: { code: "bad-token", since } });
        }
        conflict = refusal?.code === 409 ? (conflict ?? { code: "replaced", since }) : undefined;
        this.#report({ state: "reconnecting", problem: conflict });
        const backoff = reconnectDelay(++failures, config.timings);
        await pause(Math.max(backoff, refusal?.retryAfterMs ?? 0), signal);
      }
    }
  }

  async #register(run: Run): Promise<NonNullable<Run["bot"]>> {
    const { api, ender } = run;
    const me = Me.parse(await api.call("getMe", {}, ender.signal));
    ender.signal.throwIfAborted();
    const id = String(me.id);
    this.#self.set([id, `@${me.username}`]);
    const hasWebhook = await this.#setWebhook(run);
    if (!hasWebhook) await api.call("deleteWebhook", { drop_pending_updates: false }, ender.signal);
    ender.signal.throwIfAborted();
    return { id, hasWebhook };
  }

  /** Resolves with false if there is no address, or Telegram will not call it. */
  async #setWebhook({ api, settings: { webhook }, ender }: Run): Promise<boolean> {
    if (!webhook) return false;
    const params = {
      url: webhook.url,
      secret_token: webhook.secret,
      allowed_updates: ALLOWED_UPDATES,
      drop_pending_updates: false,
    };
    try {
      await api.call("setWebhook", params, ender.signal);
      return true;
    } catch (error) {
      if (!(error instanceof BotApiError && error.code === 400)) throw error;
      log("warn", "host.telegram-webhook-refused", { connection: this.#context.connection });
      return false;
    }
  }

  #call({ method, params, upload }: TelegramCall): Promise<Answer> {
    const { signal } = this.#context;
    return this.#relay("application/json", (api) => api.exchange(method, params, signal, upload));
  }

  #download({ path }: TelegramDownload): Promise<Answer> {
    return this.#relay("application/octet-stream", (api) =>
      api.download(path, this.#context.signal),
    );
  }

  async #relay(type: string, ask: (api: BotApi) => Promise<HttpResponse>): Promise<Answer> {
    if (!this.#run) return { status: 503 };
    try {
      return { ...(await ask(this.#run.api)), type };
    } catch (error) {
      if (error instanceof NetworkError) return { status: error.mayHaveLeft ? 504 : 503 };
      throw error;
    }
  }

  #report(report: Report): void {
    const relay = this.#context.config.env.TELEGRAM_PROXY ? true : undefined;
    this.#context.report({ ...report, self: this.#self.value, relay });
  }
}
