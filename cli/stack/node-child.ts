import { type ChildProcess, spawn } from "node:child_process";
import type { LogFile, LogSource } from "./log-file.ts";
import type { Life } from "./supervisor.ts";

interface NodeChildOptions {
  source: LogSource;
  args: string[];
  env: Record<string, string>;
  log: LogFile;
}

const GRACE_MS = 1500;
const MAX_COMPLAINT_LENGTH = 2000;

/** Runs a Node program that sends "ready" once it works, and exits when its channel closes. */
export function startNodeChild({
  source,
  args,
  env,
  log,
}: NodeChildOptions): Life & { child: ChildProcess } {
  const child = spawn(process.execPath, args, {
    env,
    stdio: ["ignore", "pipe", "pipe", "ipc"],
  });
  log.follow(source, child);
  const ended = new Promise<void>((resolve) => {
    child.on("error", (error) => {
      log.write(source, { level: "warn", event: "process.failed", text: error.message });
      if (child.pid === undefined) resolve();
    });
    child.once("exit", (code, signal) => {
      log.write(source, {
        level: "info",
        event: "process.ended",
        status: signal ?? code ?? undefined,
      });
      resolve();
    });
  });
  let complaint = "";
  child.stderr?.on(
    "data",
    (chunk) => (complaint = (complaint + chunk).slice(-MAX_COMPLAINT_LENGTH)),
  );
  const ready = new Promise((resolve, reject) => {
    child.once("message", resolve);
    const fail = (): void =>
      reject(
        new Error(
          complaint.trim() || `Errand's ${source} process could not start. See ${log.path}.`,
        ),
      );
    // Its last words may arrive just after its end.
    void ended.then(() => setTimeout(fail, 50));
  });
  const stop = async (): Promise<void> => {
    if (child.connected) child.disconnect();
    const deadline = setTimeout(() => child.kill("SIGKILL"), GRACE_MS);
    await ended;
    clearTimeout(deadline);
  };
  return { child, ready, ended, stop };
}
