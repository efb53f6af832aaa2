/**
 * A real installation for end-to-end tests: the entry script, launcher, workerd and socket host,
 * in a temporary home on a free port.
 *
 *   const errand = await startInstallation({ env: { ERRAND_MODEL: "…" } });
 *   onTestFinished(() => errand.remove());
 */
import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readFileSync } from "node:fs";
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { ROOT } from "../../cli/entry/child.mjs";
import { Home } from "../../cli/home.ts";
import { freePort } from "../../cli/stack/listen.ts";
import { type Recipient, Signer } from "../../core/wire/signing.ts";
import { descendantsOf, killAll, type TreeProcess, untilEnded } from "./process-tree.ts";
import { copyEmptyPostgres, TestStores } from "./stores.ts";
import { until } from "./until.ts";

export const ENTRY = join(ROOT, "cli/errand.mjs");

/** Shared by all installations, so that each start need not compile Miniflare again. */
const NODE_COMPILE_CACHE = join(ROOT, "dist/compile-cache");

/** Undefined takes a variable away. */
type Env = Record<string, string | undefined>;

export interface InstallationOptions {
  env?: Env;
  /** Serves Postgres and Redis from the test's process, as `stores`, to count or stop them. */
  ownStores?: boolean;
  /** What starts it, in place of the entry script with `start`. */
  command?: string[];
}

const PARTS = {
  launcher: /cli\/main\.js start/,
  host: /host\/main\.js/,
  workerd: /workerd serve/,
  postgres: /cli\/postgres\.js/,
  guard: /read _; kill/,
};
export type Part = keyof typeof PARTS;

/** One run of a program, with all that it has printed. */
export class Run {
  readonly child: ChildProcess;
  /** Resolves with the exit status, once all output is in. */
  readonly ended: Promise<number | null>;
  stdout = "";
  stderr = "";
  /** Both streams, in the order of arrival. */
  output = "";

  constructor([command, ...args]: string[], env: Env, cwd: string) {
    this.child = spawn(command!, args, { env, cwd });
    for (const stream of ["stdout", "stderr"] as const) {
      this.child[stream]!.setEncoding("utf8").on("data", (text) => {
        this[stream] += text;
        this.output += text;
      });
    }
    this.ended = once(this.child, "close").then(([status]) => status);
  }

  get hasExited() {
    return this.child.exitCode !== null || this.child.signalCode !== null;
  }

  /** Waits for the output to hold something, and fails with the output if it never does. */
  async untilPrinted(wanted: string | RegExp, timeoutMs?: number) {
    const isThere = () =>
      typeof wanted === "string" ? this.output.includes(wanted) : wanted.test(this.output);
    const describe = () => `${wanted} in this output:\n${this.output}`;
    await until(
      () => isThere() || (this.hasExited && this.child.stdout!.closed && this.child.stderr!.closed),
      describe,
      timeoutMs,
    );
    if (!isThere()) throw new Error(`The program ended without printing ${describe()}`);
  }
}

export class Installation {
  readonly home: Home;
  readonly url: string;
  /** The latest start. */
  run!: Run;
  readonly #runs: Run[] = [];
  #env: Env;

  constructor(
    /** The working directory, where a test may put a .env. The home is inside it. */
    readonly folder: string,
    readonly port: number,
    private readonly options: InstallationOptions,
    readonly stores?: TestStores,
  ) {
    this.home = new Home(join(folder, "home"));
    this.url = `http://127.0.0.1:${port}`;
    // Nothing else is inherited, so a developer's own keys can never reach a test.
    const { PATH, HOME, XDG_CACHE_HOME } = process.env;
    const own = {
      ERRAND_HOME: this.home.folder,
      PORT: String(port),
      TZ: "UTC",
      NODE_COMPILE_CACHE,
    };
    this.#env = { PATH, HOME, XDG_CACHE_HOME, ...own, ...stores?.env, ...options.env };
  }

  get secrets() {
    return this.home.secrets();
  }

  /** What the latest start has printed. */
  get output() {
    return this.run.output;
  }

  /** The log's entries, from every start so far. */
  log(): Record<string, any>[] {
    const file = this.home.path("errand.log");
    const lines = existsSync(file) ? readFileSync(file, "utf8").split("\n").slice(0, -1) : [];
    return lines.map((line) => JSON.parse(line));
  }

  /** Runs any program with the installation's variables and working directory. */
  spawn(command: string[], env: Env = {}) {
    const run = new Run(command, { ...this.#env, ...env }, this.folder);
    this.#runs.push(run);
    return run;
  }

  /** Runs `errand ARGS…` to its end. */
  async cli(args: string[], { input = "", env = {} as Env } = {}) {
    const run = this.spawn([process.execPath, ENTRY, ...args], env);
    run.child.stdin!.end(input);
    const status = await run.ended;
    return { status, stdout: run.stdout, stderr: run.stderr };
  }

  /** Resolves once it takes messages. `env` changes the variables for this and later starts. */
  async start(env: Env = {}) {
    this.#env = { ...this.#env, ...env };
    this.run = this.spawn(this.options.command ?? [process.execPath, ENTRY, "start"]);
    await this.run.untilPrinted("Errand is running");
  }

  /** Resolves with the exit status once every process has ended. */
  async stop(signal: NodeJS.Signals = "SIGTERM") {
    const processes = this.processes();
    this.run.child.kill(signal);
    await untilEnded(processes);
    return this.run.ended;
  }

  async restart(env: Env = {}) {
    await this.stop();
    await this.start(env);
  }

  /** The latest start's process and all below it, or only those that are one part. */
  processes(part?: Part): TreeProcess[] {
    const all = this.run.hasExited ? [] : descendantsOf(this.run.child.pid!);
    return all.filter(({ command }) => !part || PARTS[part].test(command));
  }

  /**
   * `kill -9`, after waiting for the part to exist. The launcher brings back the host and workerd;
   * after "everything" or "launcher", call `start`.
   */
  async kill(part: Part | "everything") {
    const find = () => this.processes(part === "everything" ? undefined : part);
    const processes = await until(
      () => [find()].find((found) => found.length > 0),
      `a running ${part}`,
    );
    await killAll(processes);
  }

  async untilHealthy() {
    await until(async () => (await fetch(`${this.url}/health`)).ok, "/health to answer 200");
  }

  /** Calls the public port, with the owner's rights unless given another token, or null for none. */
  api(method: string, path: string, body?: unknown, token: string | null = this.secrets.cliToken) {
    const headers = {
      ...(token === null ? {} : { authorization: `Bearer ${token}` }),
      ...(body === undefined ? {} : { "content-type": "application/json" }),
    };
    return this.#fetch(path, { method, headers, body: JSON.stringify(body) });
  }

  /** Posts to the Worker as the socket host ("worker") or the launcher ("operator") would. */
  async signed(recipient: Exclude<Recipient, "host">, path: string, content: unknown) {
    const { hostSecret, operatorSecret } = this.secrets;
    const signer = new Signer(recipient === "operator" ? operatorSecret : hostSecret);
    const body = JSON.stringify(content);
    return this.#fetch(path, {
      method: "POST",
      headers: await signer.headers({ recipient, path, body }),
      body,
    });
  }

  async #fetch(path: string, init: RequestInit) {
    const response = await fetch(this.url + path, init);
    const text = await response.text();
    const body: any =
      text && response.headers.get("content-type")?.includes("json") ? JSON.parse(text) : text;
    return { status: response.status, headers: response.headers, body };
  }

  /** Ends whatever still runs and deletes the home. */
  async remove() {
    await killAll(
      this.#runs.filter((run) => !run.hasExited).flatMap((run) => descendantsOf(run.child.pid!)),
    );
    await this.stores?.close();
    await rm(this.folder, { recursive: true, force: true, maxRetries: 5 });
  }
}

/** Prepares an installation without starting it. */
export async function createInstallation(options: InstallationOptions = {}) {
  const folder = await mkdtemp(join(tmpdir(), "errand-"));
  const stores = options.ownStores ? await TestStores.open(join(folder, "stores")) : undefined;
  if (!stores) await copyEmptyPostgres(join(folder, "home/postgres"));
  // Chosen last, since the port is anyone's until the start binds it.
  return new Installation(folder, await freePort(), options, stores);
}

export async function startInstallation(options: InstallationOptions = {}) {
  const installation = await createInstallation(options);
  try {
    await installation.start();
    return installation;
  } catch (error) {
    const log = installation.log().map((entry) => JSON.stringify(entry));
    await installation.remove();
    throw new Error(`Errand did not start. Its log:\n${log.join("\n")}`, { cause: error });
  }
}
