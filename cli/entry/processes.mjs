import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";

/**
 * @param {number} pid
 * @returns {{ name: string, parent: number, started: string } | undefined} Nothing if it has ended.
 */
export function describeProcess(pid) {
  if (process.platform !== "linux") {
    const args = ["-o", "state=,ppid=,lstart=,ucomm=", "-p", String(pid)];
    const env = { PATH: process.env.PATH, TZ: "UTC" };
    const [state, parent, ...rest] = spawnSync("ps", args, { env })
      .stdout.toString()
      .trim()
      .split(/\s+/);
    if (!state || state.startsWith("Z")) return undefined;
    return {
      name: rest.slice(5).join(" "),
      parent: Number(parent),
      started: rest.slice(0, 5).join("-"),
    };
  }
  let stat = "";
  if (failsWith(["ENOENT", "ESRCH"], () => (stat = readFileSync(`/proc/${pid}/stat`, "utf8"))))
    return undefined;
  const nameEnd = stat.lastIndexOf(")");
  const fields = stat.slice(nameEnd + 2).split(" ");
  if (fields[0] === "Z") return undefined;
  const boot = readFileSync("/proc/sys/kernel/random/boot_id", "utf8").trim();
  const name = stat.slice(stat.indexOf("(") + 1, nameEnd);
  return { name, parent: Number(fields[1]), started: `${boot}-${fields[19]}` };
}

/**
 * A name for a process that, unlike its pid, no later one can have. It begins with the pid.
 * @param {number} pid
 */
export function identityOf(pid) {
  return `${pid}@${describeProcess(pid)?.started ?? ""}`;
}

/** @param {string} identity */
export function isRunning(identity) {
  const [pid, started] = identity.split("@");
  return Boolean(started) && describeProcess(Number(pid))?.started === started;
}

/**
 * Tells whether a system call failed in an expected way, and throws if it failed in another.
 * @param {string[]} codes
 * @param {() => unknown} call
 */
export function failsWith(codes, call) {
  try {
    call();
    return false;
  } catch (error) {
    if (error instanceof Error && "code" in error && codes.includes(String(error.code)))
      return true;
    throw error;
  }
}
