#!/usr/bin/env node
// chatbench: a product-neutral benchmark for chat assistants. Node >= 20, Linux, no dependencies.
//
// It serves two mocks on 127.0.0.1, plays the users, and prints one JSON report on stdout.
//   Telegram Bot API  http://127.0.0.1:18081     any token; getUpdates long poll, or setWebhook
//   OpenAI API        http://127.0.0.1:18082/v1  any key; chat completions, streamed or not
// Configure the product to use both, to accept every sender, and to keep one session per sender.
//
// USAGE
//   node chatbench.mjs [options] -- command args...   spawn the product and measure it
//   node chatbench.mjs [options]                      drive a product started some other way
//                                                     (no CPU, memory, restart or crash figures)
//   To keep the product off the network, run it all in a loopback-only namespace:
//   unshare -n sh -c 'ip link set lo up && exec node chatbench.mjs -- ./product'
//
// PHASES (--phases a,b,...; "start" always runs first; the default is all, in this order)
//   start    Spawn; at the first getUpdates or setWebhook send "hi"; time spawn -> reply.
//   idle     Wait --idle-s; report memory, and CPU use over the last third of the wait.
//   warm     --turns more messages in that chat, one at a time, --gap-ms apart, instant model.
//   new      The same, but each message comes from a new chat.
//   burst    --burst new chats at once, model delay --burst-delay-ms; report peak memory.
//   restart  SIGTERM, spawn again on the same state, and time spawn -> reply.
//   crash    --crash new chats at once, model delay --crash-delay-ms. Half a delay after the first
//            model call, SIGKILL the process tree. --down more chats write while it is down.
//            Respawn; watch until all are answered plus --linger-s, or for --recover-s.
// OTHER OPTIONS (defaults are in DEFAULTS below)
//   --tg-port, --llm-port   ports of the mocks
//   --timeout-s             longest wait for a start, a reply or a burst
//   --settle-s              pause that ends each phase; its CPU and model calls count to the phase
//   --dump DIR              write the product's log, the mocks' trace, and sample model requests
//
// HOW IT COUNTS
//   Each message carries a nonce ("hi nq000007"). The model ends its reply with "ack000007" for each
//   nonce in the newest user input that the request does not show as answered; failing that, for any
//   unanswered nonce in the history, as a real model would when told to resume. Other calls (titles,
//   summaries) get "OK." and count as side calls. The model never calls a tool.
//   latency     update handed to the product -> first send or edit, in that chat, with the ack.
//   once / duplicated   exactly one / several undeleted bot messages in the chat hold the ack.
//   noticeOnly / lost   no ack, and the chat has some other bot message / has nothing.
//   CPU         user + system time of the process tree and its reaped children (10 ms ticks).
//   memory      PSS and RSS summed over the tree, in MiB. PSS drops if outsiders share its files.
//   othersCores CPU used by the rest of the machine, harness included: a measure of noise.
//   Percentiles are nearest-rank.
//
// NOT MODELLED: TLS, network delay, Telegram's rate limits and markup checks, groups, media.
// It signals only processes that it spawned, and delivers webhooks only to loopback.

import { spawn } from "node:child_process";
import fs from "node:fs";
import http from "node:http";
import os from "node:os";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { parseArgs } from "node:util";

const DEFAULTS = {
  phases: "idle,warm,new,burst,restart,crash",
  dump: "",
  "tg-port": 18081,
  "llm-port": 18082,
  "timeout-s": 300,
  "settle-s": 3,
  "idle-s": 60,
  turns: 30,
  "gap-ms": 1000,
  burst: 100,
  "burst-delay-ms": 1000,
  crash: 20,
  down: 5,
  "crash-delay-ms": 3000,
  "recover-s": 180,
  "linger-s": 20,
};
const { values, positionals: command } = parseArgs({
  allowPositionals: true,
  options: Object.fromEntries(Object.keys(DEFAULTS).map((k) => [k, { type: "string" }])),
});
const opt = { ...DEFAULTS };
for (const [k, v] of Object.entries(values)) {
  opt[k] = typeof DEFAULTS[k] === "number" ? Number(v) : v;
  if (Number.isNaN(opt[k])) throw new Error(`--${k} needs a number`);
}

// ---------------------------------------------------------------- helpers

const now = () => performance.now();
const unixTime = () => Math.floor(Date.now() / 1000);
const round = (x, digits = 0) => (Number.isFinite(x) ? Number(x.toFixed(digits)) : null);
const sum = (xs) => xs.reduce((a, b) => a + b, 0);
const idsIn = (text, prefix) =>
  [...text.matchAll(new RegExp(`${prefix}(\\d{6})`, "g"))].map((m) => m[1]);
const tryRead = (file) => {
  try {
    return fs.readFileSync(file, "utf8");
  } catch {
    return "";
  }
};

function stats(xs) {
  const s = xs.filter(Number.isFinite).sort((a, b) => a - b);
  const at = (q) => round(s[Math.ceil(q * s.length) - 1], 1);
  return { n: s.length, min: round(s[0], 1), p50: at(0.5), p95: at(0.95), max: at(1) };
}

async function until(test, seconds = opt["timeout-s"]) {
  const deadline = now() + seconds * 1000;
  while (!test()) {
    if (now() > deadline) return false;
    await sleep(10);
  }
  return true;
}

if (opt.dump) fs.mkdirSync(opt.dump, { recursive: true });
const dumpFd = (name) => (opt.dump ? fs.openSync(path.join(opt.dump, name), "w") : "ignore");
const [traceFd, productLogFd] = [dumpFd("trace.jsonl"), dumpFd("product.log")];
function trace(event, detail) {
  if (opt.dump) fs.writeSync(traceFd, `${JSON.stringify({ t: round(now()), event, ...detail })}\n`);
}

function json(res, status, body) {
  res.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(body));
}

function serve(port, handler) {
  const server = http.createServer({ keepAliveTimeout: 120_000 }, async (req, res) => {
    try {
      await handler(req, res, Buffer.concat(await req.toArray()));
    } catch (error) {
      trace("bad-request", { error: String(error) });
      if (!res.headersSent)
        json(res, 400, { ok: false, error_code: 400, description: String(error) });
    }
  });
  return new Promise((resolve, reject) =>
    server.on("error", reject).listen(port, "127.0.0.1", resolve),
  );
}

// ---------------------------------------------------------------- Telegram mock

const BOT = { id: 123456, is_bot: true, first_name: "Bench", username: "bench_bot" };
const turns = new Map(); // nonce id -> one user message and what became of it
const tg = {
  pending: [], // turns whose update the product has not confirmed
  sent: new Map(), // message_id -> { chat, text }, for the bot's undeleted messages
  poll: null,
  webhook: null,
  readyAt: null,
  nextMessageId: 1,
  nextChat: 700001,
  calls: {},
};
const chatOf = (id) => ({ id, type: "private", first_name: `User${id}` });

/** A user writes to the bot, from a new chat unless one is given. */
function say(chat = tg.nextChat++) {
  const id = String(turns.size + 1).padStart(6, "0");
  const message = {
    message_id: tg.nextMessageId++,
    date: unixTime(),
    chat: chatOf(chat),
    text: `hi nq${id}`,
    from: { id: chat, is_bot: false, first_name: `User${chat}`, language_code: "en" },
  };
  const turn = { id, chat, queuedAt: now(), update: { update_id: 1000 + turns.size, message } };
  turns.set(id, turn);
  tg.pending.push(turn);
  trace("say", { id, chat });
  queueMicrotask(() => {
    tg.poll?.finish();
    pumpWebhook();
  }); // a burst leaves as one batch
  return turn;
}

const tgOk = (res, result) => json(res, 200, { ok: true, result });
const tgError = (res, code, description) =>
  json(res, code, { ok: false, error_code: code, description });

/** An update is served again and again until a call names a higher offset. One poll at a time. */
function getUpdates(res, p) {
  if (tg.webhook)
    return tgError(res, 409, "Conflict: can't use getUpdates method while webhook is active");
  tg.poll?.finish("Conflict: terminated by other getUpdates request");
  const offset = Number(p.offset ?? 0);
  if (offset > 0) tg.pending = tg.pending.filter((t) => t.update.update_id >= offset);
  if (offset < 0) tg.pending = tg.pending.slice(offset);
  tg.readyAt ??= now();
  const release = () => {
    clearTimeout(timer);
    if (tg.poll === poll) tg.poll = null;
  };
  const poll = {
    finish(conflict) {
      release();
      if (conflict) return tgError(res, 409, conflict);
      const batch = tg.pending.slice(0, Math.min(Number(p.limit) || 100, 100));
      for (const turn of batch) turn.handedAt ??= now();
      tgOk(
        res,
        batch.map((t) => t.update),
      );
    },
  };
  const timer = setTimeout(() => poll.finish(), Math.min(Number(p.timeout) || 0, 50) * 1000);
  res.on("close", release);
  tg.poll = poll;
  if (tg.pending.length) poll.finish();
}

/** Posts pending updates, in order within a chat, and retries (0.5 s doubling to 8 s) until a 2xx. */
function pumpWebhook() {
  if (!tg.webhook) return;
  const seen = new Set();
  let open = tg.pending.filter((t) => t.posting).length;
  for (const turn of tg.pending) {
    const firstInChat = !seen.has(turn.chat);
    seen.add(turn.chat);
    if (firstInChat && !turn.posting && open++ < tg.webhook.maxConnections)
      postUpdate(turn, tg.webhook);
  }
}

async function postUpdate(turn, { url, secret }) {
  turn.posting = true;
  const startedAt = now();
  const status = await fetch(url, {
    method: "POST",
    body: JSON.stringify(turn.update),
    redirect: "manual",
    signal: AbortSignal.timeout(60_000),
    headers: {
      "content-type": "application/json",
      ...(secret && { "x-telegram-bot-api-secret-token": secret }),
    },
  })
    .then(async (r) => {
      await r.arrayBuffer();
      return r.status;
    })
    .catch(() => 0);
  trace("webhook", { id: turn.id, status });
  if (status >= 200 && status < 300) {
    turn.handedAt ??= startedAt;
    tg.pending = tg.pending.filter((t) => t !== turn);
  } else {
    turn.backoffMs = Math.min((turn.backoffMs ?? 250) * 2, 8000);
    await sleep(turn.backoffMs);
  }
  turn.posting = false;
  pumpWebhook();
}

function writeMessage(res, p, messageId) {
  const chat = Number(p.chat_id);
  const text = String(p.text ?? p.caption ?? JSON.stringify(p));
  tg.sent.set(messageId, { chat, text });
  for (const id of idsIn(text, "ack"))
    if (turns.get(id)?.chat === chat) turns.get(id).answeredAt ??= now();
  tgOk(res, { message_id: messageId, date: unixTime(), from: BOT, chat: chatOf(chat), text });
}

async function telegram(req, res, body) {
  const url = new URL(req.url, "http://mock");
  const method = url.pathname.match(/^\/bot[^/]+\/(\w+)$/)?.[1].toLowerCase();
  if (!method) return tgError(res, 404, "Not Found");
  const type = req.headers["content-type"] ?? "";
  const p = Object.fromEntries(url.searchParams);
  if (body.length && type.includes("json")) Object.assign(p, JSON.parse(body));
  else if (body.length) {
    Object.assign(
      p,
      Object.fromEntries(
        await new Response(body, { headers: { "content-type": type } }).formData(),
      ),
    );
  }
  tg.calls[method] = (tg.calls[method] ?? 0) + 1;
  const drop = /^(true|1)$/i.test(String(p.drop_pending_updates));
  trace(method, {
    chat: p.chat_id,
    offset: p.offset,
    text: p.text,
    ...(drop && { dropped: tg.pending.length }),
  });

  switch (method) {
    case "getme":
      return tgOk(res, BOT);
    case "getupdates":
      return getUpdates(res, p);
    case "getchat":
      return tgOk(res, chatOf(Number(p.chat_id)));
    case "getmycommands":
      return tgOk(res, []);
    case "getwebhookinfo":
      return tgOk(res, {
        url: tg.webhook?.url ?? "",
        has_custom_certificate: false,
        pending_update_count: tg.pending.length,
      });
    case "setwebhook":
    case "deletewebhook":
      if (p.url && !["127.0.0.1", "localhost", "[::1]"].includes(new URL(p.url).hostname)) {
        return tgError(res, 400, "Bad Request: this mock delivers to loopback only");
      }
      if (drop) tg.pending = [];
      tg.webhook = p.url
        ? { url: p.url, secret: p.secret_token, maxConnections: Number(p.max_connections) || 40 }
        : null;
      if (tg.webhook) {
        tg.readyAt ??= now();
        tg.poll?.finish("Conflict: terminated by setWebhook request");
      }
      tgOk(res, true);
      return pumpWebhook();
    case "editmessagetext":
      if (!tg.sent.has(Number(p.message_id)))
        return tgError(res, 400, "Bad Request: message to edit not found");
      return writeMessage(res, p, Number(p.message_id));
    case "deletemessage":
      tg.sent.delete(Number(p.message_id));
      return tgOk(res, true);
    default: // chat actions, drafts, reactions and command menus leave no message
      if (!method.startsWith("send") || /action|draft/.test(method)) return tgOk(res, true);
      return writeMessage(res, p, tg.nextMessageId++);
  }
}

// ---------------------------------------------------------------- OpenAI mock

const llm = { delayMs: 0, calls: 0, sideCalls: 0, bytes: 0, open: 0, peakOpen: 0 };

function noncesToAnswer(messages) {
  const textOf = (list) => JSON.stringify(list.map((m) => m.content));
  const answered = new Set(idsIn(textOf(messages), "ack"));
  const unanswered = (list) =>
    [...new Set(idsIn(textOf(list.filter((m) => m.role === "user")), "nq"))].filter(
      (id) => !answered.has(id),
    );
  const newest = unanswered(
    messages.slice(messages.findLastIndex((m) => m.role === "assistant") + 1),
  );
  return newest.length ? newest : unanswered(messages);
}

async function openai(req, res, body) {
  const route = req.url.split("?")[0];
  if (route === "/v1/models") {
    return json(res, 200, {
      object: "list",
      data: [{ id: "bench-model", object: "model", context_length: 200_000 }],
    });
  }
  if (route !== "/v1/chat/completions") {
    trace("model-404", { route });
    return json(res, 404, { error: { message: "not found" } });
  }
  const request = JSON.parse(body);
  const ids = noncesToAnswer(request.messages);
  const asked = ids.map((id) => turns.get(id)).filter((t) => t && !t.modelAt);
  for (const turn of asked) Object.assign(turn, { modelAt: now(), request: body });
  llm.calls++;
  llm.bytes += body.length;
  if (!ids.length) llm.sideCalls++;
  trace("model", {
    ids,
    bytes: body.length,
    tail: JSON.stringify(request.messages.at(-1)?.content)?.slice(0, 160),
  });

  llm.peakOpen = Math.max(llm.peakOpen, ++llm.open);
  if (llm.delayMs) await sleep(llm.delayMs);
  llm.open--;

  const content = ids.length
    ? `Hello, here is a short answer ${ids.map((id) => `ack${id}`).join(" ")}`
    : "OK.";
  const promptTokens = Math.ceil(body.length / 4);
  const usage = {
    prompt_tokens: promptTokens,
    completion_tokens: 10,
    total_tokens: promptTokens + 10,
  };
  const head = { id: `chatcmpl-${crypto.randomUUID()}`, created: unixTime(), model: request.model };
  if (!request.stream) {
    const choices = [{ index: 0, message: { role: "assistant", content }, finish_reason: "stop" }];
    return json(res, 200, { ...head, object: "chat.completion", choices, usage });
  }
  const chunk = (rest) =>
    res.write(`data: ${JSON.stringify({ ...head, object: "chat.completion.chunk", ...rest })}\n\n`);
  const delta = (d, finish = null) =>
    chunk({ choices: [{ index: 0, delta: d, finish_reason: finish }] });
  res.writeHead(200, { "content-type": "text/event-stream" });
  delta({ role: "assistant", content: "" });
  for (const word of content.split(/(?= )/)) delta({ content: word });
  delta({}, "stop");
  if (request.stream_options?.include_usage) chunk({ choices: [], usage });
  res.end("data: [DONE]\n\n");
}

// ---------------------------------------------------------------- the process under test

const TICK_MS = 10;
const product = { child: null, known: new Map() }; // known: pid -> start time, so a reused pid is not ours

/** The child, its session, and every descendant seen so far, even if it has since been orphaned. */
function tree() {
  if (!product.child) return [];
  const all = fs
    .readdirSync("/proc")
    .filter((name) => /^\d+$/.test(name))
    .flatMap((pid) => {
      const stat = tryRead(`/proc/${pid}/stat`);
      const f = stat.slice(stat.lastIndexOf(")") + 2).split(" ");
      if (!stat || f[0] === "Z") return [];
      return {
        pid: +pid,
        ppid: +f[1],
        session: +f[3],
        started: f[19],
        cpuMs: sum(f.slice(11, 15).map(Number)) * TICK_MS,
      };
    });
  const ours = new Set(
    all.filter((p) => p.session === product.child.pid || product.known.get(p.pid) === p.started),
  );
  for (const parent of ours) for (const p of all) if (p.ppid === parent.pid) ours.add(p);
  for (const p of ours) product.known.set(p.pid, p.started);
  return [...ours];
}

async function memory() {
  const rollups = await Promise.all(
    tree().map((p) => fs.promises.readFile(`/proc/${p.pid}/smaps_rollup`, "utf8").catch(() => "")),
  );
  const mib = (key) =>
    round(
      sum(rollups.map((r) => Number(r.match(new RegExp(`^${key}:\\s+(\\d+)`, "m"))?.[1] ?? 0))) /
        1024,
    );
  return product.child ? { pssMiB: mib("Pss"), rssMiB: mib("Rss"), processes: rollups.length } : {};
}

function launch() {
  tg.readyAt = null;
  trace("launch");
  if (!command.length) return;
  product.child = spawn(command[0], command.slice(1), {
    detached: true,
    stdio: ["ignore", productLogFd, productLogFd],
  });
  product.child.on("error", (error) => trace("spawn-error", { error: String(error) }));
  product.child.on("exit", (code, signal) => trace("exit", { code, signal }));
}

function signalTree(signal) {
  for (const { pid } of tree())
    try {
      process.kill(pid, signal);
    } catch {
      /* already gone */
    }
}

async function stop(signal) {
  trace("stop", { signal });
  signalTree(signal);
  if (signal !== "SIGKILL") await until(() => !tree().length, 30);
  const reaped = () =>
    !product.child || product.child.exitCode !== null || product.child.signalCode;
  await until(() => {
    signalTree("SIGKILL");
    return !tree().length && reaped();
  }, 10);
  product.child = null;
}

/** Starts a stopwatch; the function returned reports what was used since, also per message. */
function meter() {
  const read = () => {
    const [user, nice, system, , , irq, softirq, steal] = tryRead("/proc/stat")
      .split(/\s+/)
      .slice(1, 9)
      .map(Number);
    const machineMs = (user + nice + system + irq + softirq + steal) * TICK_MS;
    return {
      at: now(),
      cpuMs: product.child ? sum(tree().map((p) => p.cpuMs)) : 0,
      machineMs,
      ...llm,
    };
  };
  const before = read();
  return (messages) => {
    const after = read();
    const used = (key) => after[key] - before[key];
    const cpuMs = product.child ? used("cpuMs") : NaN;
    return {
      windowMs: round(used("at")),
      cpuMs: round(cpuMs),
      modelCalls: used("calls"),
      sideCalls: used("sideCalls"),
      ...(messages && {
        cpuMsPerMessage: round(cpuMs / messages, 1),
        modelCallsPerMessage: round(used("calls") / messages, 2),
        modelBytesPerMessage: round(used("bytes") / messages),
      }),
      othersCores: round((used("machineMs") - cpuMs) / used("at"), 2),
      load1: round(os.loadavg()[0], 2),
    };
  };
}

// ---------------------------------------------------------------- phases

const settle = () => sleep(opt["settle-s"] * 1000);
const many = (n) => Array.from({ length: n }, () => say());
const allAnswered = (list) => () => list.every((t) => t.answeredAt);
let firstChat;

function outcomes(list) {
  const result = { once: 0, duplicated: 0, noticeOnly: 0, lost: 0 };
  const notices = new Set();
  for (const turn of list) {
    const texts = [...tg.sent.values()].filter((m) => m.chat === turn.chat).map((m) => m.text);
    const answers = texts.filter((text) => text.includes(`ack${turn.id}`)).length;
    const others = texts.filter((text) => !idsIn(text, "ack").length);
    for (const text of others) notices.add(text.slice(0, 200));
    result[answers > 1 ? "duplicated" : answers ? "once" : others.length ? "noticeOnly" : "lost"]++;
  }
  return { ...result, notices: [...notices].slice(0, 5) };
}

/** Size of the model request that answered a turn; with --dump, the body is saved under the name. */
function requestOf(turn, name) {
  if (!turn?.request) return null;
  if (opt.dump) fs.writeFileSync(path.join(opt.dump, `request-${name}.json`), turn.request);
  const { messages, tools = [], stream = false } = JSON.parse(turn.request);
  return { bytes: turn.request.length, messages: messages.length, tools: tools.length, stream };
}

async function boot(name) {
  const used = meter();
  const t0 = now();
  launch();
  await until(() => tg.readyAt || (product.child && product.child.exitCode !== null));
  if (!tg.readyAt) throw new Error("the product never polled or set a webhook");
  const turn = say();
  firstChat ??= turn.chat;
  if (!(await until(() => turn.answeredAt))) throw new Error("no reply to the first message");
  const result = {
    readyMs: round(tg.readyAt - t0),
    firstReplyMs: round(turn.answeredAt - t0),
    ...used(),
  };
  await settle();
  return { ...result, request: requestOf(turn, name) };
}

async function oneAtATime(name, chat) {
  const used = meter();
  const list = [];
  while (list.length < opt.turns) {
    const turn = say(chat);
    list.push(turn);
    if (!(await until(() => turn.answeredAt))) break;
    await sleep(opt["gap-ms"]);
  }
  await settle();
  return {
    latencyMs: stats(list.map((t) => t.answeredAt - t.handedAt)),
    beforeModelMs: stats(list.map((t) => t.modelAt - t.handedAt)),
    pickupMs: stats(list.map((t) => t.handedAt - t.queuedAt)),
    ...used(list.length),
    ...outcomes(list),
    lastRequest: requestOf(list.at(-1), name),
    memory: await memory(),
  };
}

const PHASES = {
  start: () => boot("first"),

  async idle() {
    await sleep((opt["idle-s"] * 1000 * 2) / 3);
    const used = meter();
    await sleep((opt["idle-s"] * 1000) / 3);
    const result = used();
    return {
      ...(await memory()),
      cpuPercentOfCore: round((100 * result.cpuMs) / result.windowMs, 2),
      ...result,
    };
  },

  warm: () => oneAtATime("warm", firstChat),

  new: () => oneAtATime("new"),

  async burst() {
    Object.assign(llm, { delayMs: opt["burst-delay-ms"], peakOpen: 0 });
    const used = meter();
    const samples = [await memory()];
    const list = many(opt.burst);
    const sampler = setInterval(async () => samples.push(await memory()), 500);
    const complete = await until(allAnswered(list));
    await settle();
    clearInterval(sampler);
    llm.delayMs = 0;
    const replyMs = stats(list.map((t) => t.answeredAt - t.queuedAt));
    const peak = (key) => round(Math.max(...samples.map((s) => s[key])));
    return {
      allAnsweredMs: complete ? replyMs.max : null,
      replyMs,
      peakModelConcurrency: llm.peakOpen,
      peakPssMiB: peak("pssMiB"),
      peakRssMiB: peak("rssMiB"),
      ...used(list.length),
      ...outcomes(list),
    };
  },

  async restart() {
    if (!command.length) return { skipped: "needs a command" };
    await stop("SIGTERM");
    return boot("restart");
  },

  async crash() {
    if (!command.length) return { skipped: "needs a command" };
    llm.delayMs = opt["crash-delay-ms"];
    const list = many(opt.crash);
    await until(() => list.some((t) => t.modelAt));
    await sleep(llm.delayMs / 2);
    const count = (test) => list.filter(test).length;
    const atKill = {
      afterMs: round(now() - list[0].queuedAt),
      handedOver: count((t) => t.handedAt),
      confirmed: count((t) => !tg.pending.includes(t)),
      reachedModel: count((t) => t.modelAt),
      answered: count((t) => t.answeredAt),
    };
    await stop("SIGKILL");
    const whileDown = many(opt.down);
    const used = meter();
    const t0 = now();
    launch();
    if (await until(allAnswered([...list, ...whileDown]), opt["recover-s"]))
      await sleep(opt["linger-s"] * 1000);
    const result = {
      atKill,
      readyMs: tg.readyAt && round(tg.readyAt - t0),
      ...used(),
      inFlight: { ...outcomes(list), afterRespawnMs: stats(list.map((t) => t.answeredAt - t0)) },
      sentWhileDown: outcomes(whileDown),
      lastAnswerMs: stats([...list, ...whileDown].map((t) => t.answeredAt - t0)).max,
    };
    llm.delayMs = 0;
    return { ...result, answersNewChatAfterwards: await until(allAnswered(many(1)), 60) };
  },
};

// ---------------------------------------------------------------- main

const names = [...new Set(["start", ...opt.phases.split(",").filter(Boolean)])];
for (const name of names) if (!PHASES[name]) throw new Error(`unknown phase: ${name}`);
process.on("exit", () => signalTree("SIGKILL"));
for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => process.exit(130));
await Promise.all([serve(opt["tg-port"], telegram), serve(opt["llm-port"], openai)]);

const report = {
  command,
  options: opt,
  date: new Date().toISOString(),
  machine: {
    cores: os.availableParallelism(),
    cpu: os.cpus()[0]?.model,
    interfaces: Object.keys(os.networkInterfaces()),
  },
};
try {
  for (const name of names) {
    trace("phase", { name });
    report[name] = await PHASES[name]();
    console.error(`chatbench: ${name} ${JSON.stringify(report[name])}`);
  }
} catch (error) {
  report.error = String(error);
}
report.telegramCalls = tg.calls;
await stop("SIGTERM");
process.stdout.write(`${JSON.stringify(report, null, 2)}\n`, () =>
  process.exit(report.error ? 1 : 0),
);
