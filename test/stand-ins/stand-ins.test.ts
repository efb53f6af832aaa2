import { describe, expect, onTestFinished, test } from "vitest";
import { serve } from "./loopback.ts";
import { startModel } from "./model.ts";
import { startTelegram } from "./telegram.ts";

async function post(url: string, body: object, headers = {}): Promise<any> {
  const init = { method: "POST", headers: { "content-type": "application/json", ...headers } };
  return (await fetch(url, { ...init, body: JSON.stringify(body) })).json();
}

describe("Telegram", () => {
  async function start() {
    const telegram = await startTelegram();
    onTestFinished(telegram.close);
    const call = (method: string, params = {}) =>
      post(`${telegram.url}/bot${telegram.token}/${method}`, params);
    return { telegram, call, ana: telegram.user() };
  }

  test("an update repeats until an offset passes it, and a second poll ends the first", async () => {
    const { telegram, call, ana } = await start();
    ana.send("hello");
    const { result } = await call("getUpdates");
    expect((await call("getUpdates")).result).toEqual(result);
    const first = call("getUpdates", { offset: result[0].update_id + 1, timeout: 30 });
    await expect.poll(() => telegram.updates.pending).toEqual([]);
    const second = call("getUpdates", { timeout: 30 });
    expect(await first).toMatchObject({ error_code: 409 });
    ana.send({ location: { latitude: 1, longitude: 2 } });
    expect((await second).result).toMatchObject([{ message: { location: { latitude: 1 } } }]);
  });

  test("a webhook gets its secret, is retried, and shuts out polling", async () => {
    const { telegram, call, ana } = await start();
    const secrets: unknown[] = [];
    const hook = await serve(async ({ headers }, _body, response) => {
      secrets.push(headers["x-telegram-bot-api-secret-token"]);
      response.writeHead(secrets.length === 1 ? 500 : 200).end();
    });
    onTestFinished(hook.close);
    await call("setWebhook", { url: hook.origin, secret_token: "s" });
    ana.send("hello");
    await expect.poll(() => telegram.updates.pending).toEqual([]);
    expect(secrets).toEqual(["s", "s"]);
    expect(await call("getUpdates")).toMatchObject({ error_code: 409 });
    await call("deleteWebhook");
    expect(await call("getUpdates")).toMatchObject({ ok: true });
  });

  const longButton = { text: "Yes", callback_data: "é".repeat(33) };
  test.each([
    [{ text: "1 < 2" }, "can't parse entities"],
    [{ text: "<b><i>a</b></i>" }, "can't parse entities"],
    [{ text: "<b>a" }, "can't parse entities"],
    [{ text: "<b> </b>" }, "text is empty"],
    [{ text: "a".repeat(4097) }, "too long"],
    [{ reply_parameters: { message_id: 99 } }, "not found"],
    [{ message_thread_id: 99 }, "thread not found"],
    [{ reply_markup: { inline_keyboard: [[longButton]] } }, "BUTTON_DATA_INVALID"],
  ])("bad message %# is refused", async (params, cause) => {
    const { call, ana } = await start();
    ana.send("hello");
    const base = { chat_id: ana.id, text: "a", parse_mode: "HTML" };
    expect((await call("sendMessage", { ...base, ...params })).description).toContain(cause);
  });

  test("the bot cannot write first, and the length counts after parsing", async () => {
    const { call, ana } = await start();
    const params = { chat_id: ana.id, text: `<b>${"&lt;".repeat(4096)}</b>`, parse_mode: "HTML" };
    expect(await call("sendMessage", params)).toMatchObject({ error_code: 403 });
    ana.send("/start");
    await call("sendMessage", params);
    expect((await ana.nextMessage()).text).toBe("<".repeat(4096));
  });

  test("an upgraded group names its new id, and a cut send still arrives", async () => {
    const { telegram, call, ana } = await start();
    const group = telegram.group();
    const formerId = group.id;
    group.migrate(ana);
    expect(await call("sendMessage", { chat_id: formerId, text: "a" })).toMatchObject({
      parameters: { migrate_to_chat_id: group.id },
    });
    telegram.failNext("sendMessage", "deliver-then-cut");
    await expect(call("sendMessage", { chat_id: group.id, text: "b" })).rejects.toThrow();
    expect((await group.nextMessage()).text).toBe("b");
  });
});

describe("the model", () => {
  const user = { role: "user", content: "hello" };
  const call = { id: "a", type: "function", function: { name: "f", arguments: "{}" } };
  const asks = { role: "assistant", content: null, tool_calls: [call] };
  const result = { role: "tool", tool_call_id: "a", content: "done" };
  const tools = [{ type: "function", function: { name: "f", parameters: { type: "object" } } }];

  test.each([
    ["other", { messages: [user, result] }, "answers no preceding"],
    ["other", { messages: [user, asks, user] }, "No tool message"],
    ["other", { nonsense: 1 }, "nonsense"],
    ["openai", { max_tokens: 5 }, "max_tokens"],
    ["openai", { tools }, "reasoning_effort"],
    ["anthropic", { messages: [user, asks, result, asks, result] }, "unique"],
    ["gemini", { messages: [user, asks, result] }, "thought_signature"],
    ["gemini", { prompt_cache_key: "k" }, "prompt_cache_key"],
    ["groq", { messages: [{ ...user, name: "Ana" }] }, "name"],
    ["openrouter", { messages: [user, { ...asks, reasoning_details: [] }, result] }, "signature"],
    ["deepseek", { tools, messages: [user, asks, result] }, "reasoning_content"],
    ["ollama", { tool_choice: "required" }, "tool_choice"],
  ] as const)("%s refuses bad request %#", async (provider, fields, cause) => {
    const { url, model, violations, close } = await startModel({ provider, apiKey: "" });
    onTestFinished(close);
    await post(`${url}/chat/completions`, { model, messages: [user], ...fields });
    expect(violations).toEqual([expect.stringContaining(cause)]);
  });

  test("echoes without streaming, but only with the key", async () => {
    const { url, model, apiKey, close } = await startModel();
    onTestFinished(close);
    const ask = (key: string) =>
      post(
        `${url}/chat/completions`,
        { model, messages: [user] },
        { authorization: `Bearer ${key}` },
      );
    expect(await ask(apiKey)).toMatchObject({ choices: [{ message: { content: "hello" } }] });
    expect(await ask("wrong")).toMatchObject({ error: { code: "invalid_api_key" } });
  });
});
