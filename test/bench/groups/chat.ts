/** What chatbench.mjs can measure of any assistant, for the floor and for `npm start`. */
import { execFile } from "node:child_process";
import { existsSync, mkdtempDisposableSync, readFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, dirname, join } from "node:path";
import { parseEnv, promisify } from "node:util";
import { countTokens } from "gpt-tokenizer/encoding/o200k_base";
import { ROOT } from "../../../cli/entry/child.mjs";
import { freePort } from "../../../cli/stack/listen.ts";
import { againstFloor, atMost, type Row, show } from "../rows.ts";

/** The loop guard takes a round of under half a second for a machine's. */
const PACE = "--gap-ms 600 --settle-s 1.5 --timeout-s 120";
const FLOOR_PHASES = "--phases idle,warm,new,burst,restart --idle-s 1";
/** Postgres goes to sleep after 20 idle seconds. */
const ERRAND_PHASES = "--idle-s 24 --recover-s 60 --linger-s 5";

/** The Node that ran `npm run bench`, and not the one that the entry script then provided. */
const MACHINE_NODE = process.env.npm_node_execpath ?? process.execPath;

/** `npm start` reads the checkout's .env, whose accounts a benchmark must never touch. */
function blankedDotEnv() {
  const file = join(ROOT, ".env");
  const names = existsSync(file) ? Object.keys(parseEnv(readFileSync(file, "utf8"))) : [];
  return Object.fromEntries(names.map((name) => [name, ""]));
}

async function chatbench(phases: string, command: string[]) {
  using folder = mkdtempDisposableSync(join(tmpdir(), "errand-bench-"));
  const [telegram, model, port] = await Promise.all([freePort(), freePort(), freePort()]);
  const env = {
    ...blankedDotEnv(),
    PATH: [dirname(MACHINE_NODE), process.env.PATH].join(delimiter),
    HOME: process.env.HOME,
    XDG_CACHE_HOME: process.env.XDG_CACHE_HOME,
    npm_config_update_notifier: "false",
    ERRAND_HOME: join(folder.path, "home"),
    PORT: String(port),
    TELEGRAM_BOT_TOKEN: "123456:bench",
    TELEGRAM_API_ROOT: `http://127.0.0.1:${telegram}`,
    TELEGRAM_ALLOWED_USERS: "*",
    OPENAI_BASE_URL: `http://127.0.0.1:${model}/v1`,
    OPENAI_API_KEY: "bench",
    ERRAND_MODEL: "bench-model",
  };
  const options = `${PACE} ${phases} --tg-port ${telegram} --llm-port ${model}`.split(" ");
  const args = ["test/bench/chatbench.mjs", ...options, "--dump", folder.path, "--", ...command];
  const read = (name: string) => readFileSync(join(folder.path, name), "utf8");
  const { stdout } = await promisify(execFile)(MACHINE_NODE, args, { cwd: ROOT, env }).catch(
    (cause) => {
      const trace = read("trace.jsonl").slice(-2000);
      const printed = `${command.join(" ")} printed:\n${read("product.log")}`;
      throw new Error(`${printed}\nThe mocks' trace ends:\n${trace}`, { cause });
    },
  );
  return { ...JSON.parse(stdout), firstRequest: read("request-first.json") };
}

export async function* measure(): AsyncGenerator<Row> {
  const floor = await chatbench(FLOOR_PHASES, ["node", "test/bench/floor.mjs"]);
  const errand = await chatbench(ERRAND_PHASES, ["npm", "start"]);
  const compare = (name: string, pick: (report: any) => number, times: number) =>
    againstFloor(name, pick(errand), pick(floor), times);
  const beside = (name: string, pick: (report: any) => number, most: number, unit?: string) => ({
    ...atMost(name, pick(errand), most, unit),
    floor: show(pick(floor), unit),
  });

  yield compare("Reply with an instant model, median", (it) => it.warm.latencyMs.p50, 5);
  yield compare("First reply in a new chat, median", (it) => it.new.latencyMs.p50, 12);
  yield compare("CPU per message", (it) => it.warm.cpuMsPerMessage, 4);
  yield compare("100 new chats at once, 1 s model", (it) => it.burst.allAnsweredMs, 2.5);
  const restartMs = Math.max(2000, 10 * floor.restart.firstReplyMs);
  yield {
    ...beside("Restart to first reply", (it) => it.restart.firstReplyMs, restartMs, "ms"),
    target: "2 s or 10x floor",
  };
  yield atMost('Request for "hi", bytes', errand.start.request.bytes, 9000);
  yield atMost('Request for "hi", o200k tokens', countTokens(errand.firstRequest), 2000);
  yield beside("Model calls for a chat's first message", (it) => it.new.modelCallsPerMessage, 1);

  const { inFlight, sentWhileDown, lastAnswerMs } = errand.crash;
  const once = inFlight.once + sentWhileDown.once;
  yield {
    name: "`kill -9` with 20 in flight, 5 sent while down",
    figure: `${once} once, in ${show(lastAnswerMs, "ms")}`,
    target: "25 once, in 8 s",
    holds: once === 25 && lastAnswerMs <= 8000,
  };
  const faults = (it: any) =>
    [it.warm, it.new, it.burst].reduce(
      (sum, one) => sum + one.duplicated + one.noticeOnly + one.lost,
      0,
    );
  yield beside("Other messages lost or answered twice", faults, 0);
  yield beside("Idle memory of the whole stack, PSS", (it) => it.idle.pssMiB, 400, "MiB");
}
