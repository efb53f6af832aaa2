import { mkdirSync, readlinkSync, rmSync, symlinkSync, unlinkSync } from "node:fs";
import { dirname } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { failsWith, identityOf, isRunning } from "./processes.mjs";

/**
 * Does some work unless it is done, while other processes that want the same wait for it. The lock
 * is a symbolic link that names its holder, since one call both makes and fills it.
 * @param {string} lock
 * @param {() => boolean} isDone
 * @param {() => Promise<void>} work
 */
export async function exclusively(lock, isDone, work) {
  if (isDone()) return;
  mkdirSync(dirname(lock), { recursive: true });
  while (failsWith(["EEXIST"], () => symlinkSync(identityOf(process.pid), lock))) {
    await sleep(100);
    failsWith(["ENOENT"], () => isRunning(readlinkSync(lock)) || unlinkSync(lock));
  }
  try {
    if (!isDone()) await work();
  } finally {
    rmSync(lock, { force: true });
  }
}
