import { type IncomingMessage, type ServerResponse, STATUS_CODES } from "node:http";
import { sendJson, serve } from "./loopback.ts";
import { ApiError, badRequest } from "./telegram/api-error.ts";
import { Bot, type BotOptions, type Call, type Fault } from "./telegram/bot.ts";
import { METHODS } from "./telegram/methods.ts";

export interface TelegramServer extends Bot {
  /** The value for `TELEGRAM_API_ROOT`. */
  url: string;
  /** A further bot on this server, with its own token and chats. */
  addBot: (options?: BotOptions) => Bot;
  close: () => Promise<void>;
}

/**
 * Starts a Bot API server with one bot.
 *
 * @example
 * const telegram = await startTelegram();
 * const ana = telegram.user({ name: "Ana" });
 * ana.send("hello");
 * const reply = await ana.nextMessage();
 * telegram.group().send(ana, `@${telegram.me.username} hello`);
 * telegram.failNext("sendMessage", "deliver-then-cut");
 */
export async function startTelegram(options: BotOptions = {}): Promise<TelegramServer> {
  const bots: Bot[] = [];
  const addBot = (botOptions: BotOptions = {}): Bot => {
    const bot = new Bot(bots.length, botOptions);
    bots.push(bot);
    return bot;
  };
  const server = await serve((request, _, response, bytes) =>
    answer(bots, request, bytes, response),
  );
  return Object.assign(addBot(options), {
    url: server.origin,
    addBot,
    close: (): Promise<void> => {
      for (const bot of bots) bot.updates.setWebhook(undefined);
      return server.close();
    },
  });
}

async function answer(
  bots: Bot[],
  request: IncomingMessage,
  body: Buffer,
  response: ServerResponse,
): Promise<void> {
  const url = new URL(request.url!, "http://127.0.0.1");
  const [, owner, path = ""] = /^\/file\/bot([^/]+)\/(.+)$/.exec(url.pathname) ?? [];
  const file = bots.find(({ token }) => token === owner)?.files.get(path);
  if (file) return void response.end(file);
  const [, token, method = ""] = /^\/bot([^/]+)\/(\w+)$/.exec(url.pathname) ?? [];
  const call: Call = { method, params: Object.fromEntries(url.searchParams) };
  const gone = new AbortController();
  response.on("close", () => gone.abort());
  try {
    if (!token) throw new ApiError(404, "Not Found");
    const bot = bots.find((candidate) => candidate.token === token);
    if (!bot) throw new ApiError(401, "Unauthorized");
    bot.calls.push(call);
    const type = request.headers["content-type"] ?? "";
    const form =
      type.startsWith("multipart/") && new Response(body, { headers: { "content-type": type } });
    Object.assign(
      call.params,
      form ? Object.fromEntries(await form.formData()) : readBody(type, body.toString()),
    );
    const run = METHODS[method];
    if (!run) throw new ApiError(404, "Not Found");

    const fault = bot.takeFault(method);
    if (typeof fault === "object") throw errorOf(fault);
    const isCarriedOut = fault !== "cut" && fault !== "hang";
    const result = isCarriedOut && (await run(bot, call.params, gone.signal));
    if (!fault) sendJson(response, 200, { ok: true, result });
    else if (fault.endsWith("cut")) response.destroy();
  } catch (thrown) {
    const error = thrown instanceof SyntaxError ? badRequest("can't parse JSON object") : thrown;
    if (!(error instanceof ApiError)) throw error;
    const { status, message: description, parameters } = error;
    call.error = description;
    sendJson(response, status, { ok: false, error_code: status, description, parameters });
  }
}

/** Telegram ignores a body of any other type. */
function readBody(type: string, body: string): unknown {
  if (body && type.startsWith("application/json")) return JSON.parse(body);
  const isForm = type.startsWith("application/x-www-form-urlencoded");
  return isForm ? Object.fromEntries(new URLSearchParams(body)) : {};
}

function errorOf(fault: Exclude<Fault, string>): ApiError {
  if ("status" in fault) {
    return new ApiError(fault.status, fault.description ?? STATUS_CODES[fault.status]!);
  }
  return new ApiError(429, `Too Many Requests: retry after ${fault.retryAfter}`, {
    retry_after: fault.retryAfter,
  });
}
