import type { Agent } from "node:http";
import * as z from "zod";
import { formOf, type TelegramCall, type TelegramLink } from "../../channels/telegram/wire.ts";
import { agentFor, exchange, type HttpRequest, type HttpResponse } from "../http-client.ts";

export const POLL_SECONDS = 50;
const TIMEOUT_MS = 20_000;
/** Far above a hundred of the longest updates. */
const MAX_ANSWER_BYTES = 16 * 1024 * 1024;

const MAX_FILE_BYTES = 20 * 1024 * 1024;
const FILE_TIMEOUT_MS = 45_000;

const Envelope = z.object({
  ok: z.boolean(),
  result: z.unknown().optional(),
  parameters: z.object({ retry_after: z.number().optional() }).optional(),
});

/** Telegram's own refusal, or with code 0 an answer that is not Telegram's. */
export class BotApiError extends Error {
  override readonly name = "BotApiError";
  readonly code: number;
  readonly retryAfterMs: number;

  constructor(code: number, retryAfterS = 0) {
    super(`Telegram answered ${code}`);
    this.code = code;
    this.retryAfterMs = retryAfterS * 1000;
  }
}

/** One bot's calls to the Bot API. */
export class BotApi {
  readonly #base: string;
  readonly #files: string;
  readonly #agent: Promise<Agent>;

  constructor({ apiRoot, token }: TelegramLink, proxy: string | undefined) {
    const root = apiRoot.replace(/\/+$/, "");
    this.#base = `${root}/bot${token}/`;
    this.#files = `${root}/file/bot${token}/`;
    this.#agent = agentFor(new URL(apiRoot), proxy);
  }

  async exchange(
    method: string,
    params: object,
    signal: AbortSignal,
    upload?: TelegramCall["upload"],
  ): Promise<HttpResponse> {
    return exchange({
      url: new URL(this.#base + method),
      agent: await this.#agent,
      ...(await encode(params, upload)),
      timeoutMs: TIMEOUT_MS + (method === "getUpdates" ? POLL_SECONDS * 1000 : 0),
      maxBytes: MAX_ANSWER_BYTES,
      signal,
    });
  }

  async download(path: string, signal: AbortSignal): Promise<HttpResponse> {
    const url = new URL(this.#files + path);
    return exchange({
      url,
      agent: await this.#agent,
      timeoutMs: FILE_TIMEOUT_MS,
      maxBytes: MAX_FILE_BYTES,
      signal,
    });
  }

  async call(method: string, params: object, signal: AbortSignal): Promise<unknown> {
    const { status, body } = await this.exchange(method, params, signal);
    const { ok, result, parameters } = readEnvelope(body);
    if (!ok) throw new BotApiError(status, parameters?.retry_after);
    return result;
  }
}

async function encode(
  params: object,
  upload: TelegramCall["upload"],
): Promise<Pick<HttpRequest, "headers" | "body">> {
  if (!upload)
    return { headers: { "content-type": "application/json" }, body: JSON.stringify(params) };
  const form = new Response(
    formOf(params, { ...upload, bytes: Buffer.from(upload.data, "base64url") }),
  );
  return { headers: Object.fromEntries(form.headers), body: Buffer.from(await form.arrayBuffer()) };
}

/** A gateway's error page, even with status 404, says nothing about the token. */
function readEnvelope(body: Buffer): z.infer<typeof Envelope> {
  try {
    return Envelope.parse(JSON.parse(body.toString()));
  } catch {
    throw new BotApiError(0);
  }
}
