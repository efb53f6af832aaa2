import { mkdirSync, readlinkSync, rmSync, symlinkSync } from "node:fs";
import { dirname } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";

/**
 * Does some work unless it is done, while other processes that want the same wait for it. The lock
 * is a symbolic link that names its holder's pid, since one call both makes and fills it.
 * @param {string} lock
 * @param {() => boolean} isDone
 * @param {() => void | Promise<void>} work
 */
export async function exclusively(lock, isDone, work) {
  if (isDone()) return;
  mkdirSync(dirname(lock), { recursive: true });
  while (failsWith("EEXIST", () => symlinkSync(String(process.pid), lock))) {
    await sleep(100);
    failsWith("ENOENT", () => {
      if (!isAlive(Number(readlinkSync(lock)))) rmSync(lock);
    });
  }
  try {
    if (!isDone()) await work();
  } finally {
    rmSync(lock, { force: true });
  }
}

/** @param {number} pid */
function isAlive(pid) {
  // A container gives each start the same pids, so our own can only be left from an earlier one.
  return pid !== process.pid && !failsWith("ESRCH", () => process.kill(pid, 0));
}

/**
 * @param {string} code
 * @param {() => unknown} call
 */
function failsWith(code, call) {
  try {
    call();
    return false;
  } catch (error) {
    if (error instanceof Error && "code" in error && error.code === code) return true;
    throw error;
  }
}
