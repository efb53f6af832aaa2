import { execFileSync } from "node:child_process";
import { failsWith, identityOf, isRunning } from "../../cli/entry/processes.mjs";
import { until } from "./until.ts";

export interface TreeProcess {
  pid: number;
  command: string;
  identity: string;
}

/** A process and all below it, parents first. */
export function descendantsOf(root: number): TreeProcess[] {
  const table = execFileSync("ps", ["-A", "-ww", "-o", "pid=,ppid=,args="], {
    encoding: "utf8",
    maxBuffer: Infinity,
  });
  const all = [...table.matchAll(/^ *(\d+) +(\d+) (.*)$/gm)].map(([, pid, parent, command]) => ({
    pid: Number(pid),
    parent: Number(parent),
    command: command!,
  }));
  const tree = all.filter(({ pid }) => pid === root);
  for (const { pid } of tree) tree.push(...all.filter(({ parent }) => parent === pid));
  return tree.map(({ pid, command }) => ({ pid, command, identity: identityOf(pid) }));
}

export function stillRunning(processes: TreeProcess[]) {
  return processes.filter(({ identity }) => isRunning(identity));
}

export async function untilEnded(processes: TreeProcess[]) {
  const describe = () => `the end of: ${stillRunning(processes).map(({ command }) => command)}`;
  await until(() => stillRunning(processes).length === 0, describe);
}

/** Kills them at one instant: all are frozen first, so that none can react to another's death. */
export async function killAll(processes: TreeProcess[]) {
  for (const signal of ["SIGSTOP", "SIGKILL"]) {
    for (const { pid } of stillRunning(processes))
      failsWith(["ESRCH"], () => process.kill(pid, signal));
  }
  await untilEnded(processes);
}
