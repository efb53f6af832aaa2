import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { LinkStatus } from "../../core/wire/host.ts";
import { Signer } from "../../core/wire/signing.ts";
import { readConfig } from "../../socket-host/config.ts";
import { type Host, startHost } from "../../socket-host/host.ts";
import { TIMINGS, type Timings } from "../../socket-host/timings.ts";
import { PATIENCE_MS } from "../support/patience.ts";
import { waitFor } from "../whatsapp-server/src/wait.ts";
import { type RecordingWorker, SECRET, startWorker } from "./worker.ts";

export const signer = new Signer(SECRET);

export interface RigOptions {
  env?: Record<string, string>;
  timings?: Partial<Timings>;
  /** Runs the host as a process: Node with these arguments. It then keeps its real timings. */
  command?: string[];
}

/** The real host on a folder of its own, with a recording Worker. */
export class Rig {
  readonly folder = mkdtempSync(join(tmpdir(), "socket-host-"));
  readonly worker: RecordingWorker;
  readonly options: RigOptions;
  /** How often the host asked for a new process. */
  restarts = 0;
  /** All that its processes have printed. */
  output = "";
  child: ChildProcess | undefined;
  version = 0;
  #host: Host | undefined;
  #port = 0;

  static async start(options: RigOptions = {}) {
    const rig = new Rig(await startWorker(), options);
    await rig.startHost();
    return rig;
  }

  private constructor(worker: RecordingWorker, options: RigOptions) {
    this.worker = worker;
    this.options = options;
  }

  get url() {
    return `http://127.0.0.1:${this.#port}`;
  }

  get env() {
    return {
      ERRAND_HOST_DATA: this.folder,
      ERRAND_HOST_SECRET: SECRET,
      ERRAND_WORKER_URL: this.worker.origin,
      PORT: "0",
      ...this.options.env,
    };
  }

  async startHost() {
    const { command, timings } = this.options;
    if (command) return this.#spawn(command);
    const config = readConfig(this.env, () => {
      this.restarts++;
      void this.restartHost();
    });
    const quick = { ...TIMINGS, reconnect: 20, connectionWait: PATIENCE_MS, ...timings };
    this.#host = await startHost({ ...config, timings: quick });
    this.#port = this.#host.port;
  }

  /** A process gets SIGKILL. */
  async stopHost() {
    const { child } = this;
    this.#host?.stop();
    this.#host = undefined;
    if (child?.exitCode === null && child.kill("SIGKILL")) await once(child, "exit");
  }

  async restartHost() {
    await this.stopHost();
    await this.startHost();
  }

  async close() {
    await this.stopHost();
    await this.worker.close();
    rmSync(this.folder, { recursive: true });
  }

  async post(path: string, value: unknown) {
    const body = JSON.stringify(value);
    const headers = await signer.headers({ recipient: "host", path, body });
    return fetch(this.url + path, { method: "POST", headers, body });
  }

  async call(name: string, value: unknown, connection = "c1"): Promise<any> {
    return (await this.post(`/connections/${connection}/${name}`, value)).json();
  }

  async assign(link: object | null, { attempt = 1, connection = "c1" } = {}) {
    const assignment = { workspace: "w1", version: ++this.version, attempt, link };
    const response = await this.post(`/connections/${connection}`, assignment);
    if (!response.ok) throw new Error(await response.text());
  }

  /** Waits until the newest status is in `state`, or passes a test. */
  until(state: string | ((status: LinkStatus) => unknown), connection = "c1") {
    const fits = typeof state === "string" ? (status: LinkStatus) => status.state === state : state;
    return waitFor(`the status ${String(state)}`, () => {
      const status = this.worker.status(connection);
      return status && fits(status) ? status : undefined;
    });
  }

  /** Whether any of the host's files holds these bytes, in use or not. */
  diskHolds(text: string) {
    return readdirSync(this.folder).some((name) =>
      readFileSync(join(this.folder, name)).includes(text),
    );
  }

  async #spawn(command: string[]) {
    const child = spawn(process.execPath, command, {
      env: this.env,
      stdio: ["ignore", "pipe", "pipe", "ipc"],
    });
    const start = this.output.length;
    this.child = child;
    for (const stream of [child.stdout!, child.stderr!]) {
      stream.on("data", (chunk) => (this.output += chunk));
    }
    const [message] = await Promise.race([once(child, "message"), once(child, "close")]);
    if (message !== "ready") throw new Error(`The host did not start: ${this.output}`);
    const [, port] = await waitFor("its port", () => /"port":(\d+)/.exec(this.output.slice(start)));
    this.#port = Number(port);
  }
}
