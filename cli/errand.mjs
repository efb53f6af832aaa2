#!/usr/bin/env node
/**
 * The way in for `errand` and every npm script. It runs on Node 20 with nothing installed, gets
 * Node 24 and the packages, and hands over.
 *
 *   errand.mjs ARGS…             the command line
 *   errand.mjs --exec COMMAND…   any command, with Node 24 first on the PATH
 */
import { spawn } from "node:child_process";
import { constants } from "node:os";
import { delimiter, dirname, join } from "node:path";
import { installPackages, provideNode, ROOT } from "./entry/install.mjs";

const args = process.argv.slice(2);
try {
  const node = await provideNode();
  process.env.PATH = [dirname(node), process.env.PATH].join(delimiter);
  const isCommand = args[0] === "--exec";
  await installPackages({ needsDevPackages: isCommand });
  if (isCommand) handOver(String(args[1]), args.slice(2));
  else handOver(node, [join(ROOT, "cli/main.ts"), ...args]);
} catch (error) {
  fail(error);
}

/**
 * @param {string} command
 * @param {string[]} commandArgs
 */
function handOver(command, commandArgs) {
  const child = spawn(command, commandArgs, { stdio: "inherit" });
  child.on("error", fail);
  child.on("exit", (code, signal) => process.exit(signal ? 128 + constants.signals[signal] : code));
  for (const signal of /** @type {const} */ (["SIGINT", "SIGTERM", "SIGHUP"])) {
    process.on(signal, () => child.kill(signal));
  }
}

/** @param {unknown} error */
function fail(error) {
  console.error(error instanceof Error ? error.message : error);
  process.exit(1);
}
