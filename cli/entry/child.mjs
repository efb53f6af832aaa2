import { spawn } from "node:child_process";
import { once } from "node:events";
import { constants } from "node:os";
import { fileURLToPath } from "node:url";
import { describeProcess } from "./processes.mjs";
import { STOP_SIGNALS } from "./signals.mjs";

export const ROOT = fileURLToPath(new URL("../..", import.meta.url));

const isAbandoned = watchNpm();

/**
 * Runs a child that stops when this process is told to, or when the npm that started it is killed.
 * @param {string} command
 * @param {string[]} args
 * @param {import("node:child_process").SpawnOptions} options
 * @returns {Promise<number>} Its exit status, as a shell would give it.
 */
export async function runChild(command, args, options) {
  const child = spawn(command, args, options);
  const forward = (/** @type {NodeJS.Signals} */ signal) => child.kill(signal);
  for (const signal of STOP_SIGNALS) process.on(signal, forward);
  const watch = setInterval(() => isAbandoned() && forward("SIGTERM"), 500);
  try {
    const [code, signal] = await once(child, "exit");
    return code ?? 128 + constants.signals[/** @type {NodeJS.Signals} */ (signal)];
  } finally {
    clearInterval(watch);
    for (const signal of STOP_SIGNALS) process.off(signal, forward);
  }
}

/**
 * Runs one step of the set-up in the checkout. Its output goes to stderr, leaving stdout to Errand.
 * @param {string} what
 * @param {string} command
 * @param {string[]} args
 */
export async function runStep(what, command, args, remedy = "Put that right, then try again.") {
  const status = await runChild(command, args, { cwd: ROOT, stdio: ["ignore", 2, 2] }).catch(
    (error) => {
      throw new Error(`${what} failed: ${error.message}. ${remedy}`);
    },
  );
  if (STOP_SIGNALS.some((signal) => status === 128 + constants.signals[signal])) {
    throw new Error(`${what} was stopped.`);
  }
  if (status !== 0)
    throw new Error(`${what} failed with status ${status}; the cause is above. ${remedy}`);
}

/**
 * Only npm's death ends a run: a shell may well exit and leave `errand start &` behind.
 * @returns {() => boolean}
 */
function watchNpm() {
  const event = process.env.npm_lifecycle_event;
  if (!event) return () => false;
  const parent = process.ppid;
  if (event !== "npx") return () => process.ppid !== parent;
  // Some shells stay between npx and its command.
  const { name, parent: npx } = describeProcess(parent) ?? {};
  return () =>
    process.ppid !== parent || (name === "sh" && describeProcess(parent)?.parent !== npx);
}
