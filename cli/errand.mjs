#!/usr/bin/env node
/**
 * The way in for `errand` and every npm script. It runs on Node 20 with nothing installed, gets
 * Node 24, the packages and a build, and hands over.
 *
 *   errand.mjs ARGS…             the command line
 *   errand.mjs --exec COMMAND…   any command, with Node 24 first on the PATH
 */
import { delimiter, dirname, join } from "node:path";
import { provideBuild } from "./entry/build-cache.mjs";
import { runChild } from "./entry/child.mjs";
import { installPackages, provideNode } from "./entry/install.mjs";

/** @param {string[]} args */
async function enter(args) {
  if (process.platform === "win32") throw new Error("On Windows, run Errand inside WSL.");
  const node = await provideNode();
  process.env.PATH = [dirname(node), process.env.PATH].join(delimiter);
  const isCommand = args[0] === "--exec";
  await installPackages({ needsDevPackages: isCommand });
  if (isCommand) return runChild(String(args[1]), args.slice(2), { stdio: "inherit" });

  const build = await provideBuild(node);
  return runChild(node, ["--max-semi-space-size=2", join(build, "cli/main.js"), ...args], {
    // The channel carries nothing. It closes when this process dies, however that happens.
    stdio: ["inherit", "inherit", "inherit", "ipc"],
    env: { ...process.env, NODE_COMPILE_CACHE: join(build, "compile-cache") },
  });
}

try {
  process.exitCode = await enter(process.argv.slice(2));
} catch (error) {
  console.error(error instanceof Error ? error.message : error);
  process.exitCode = 1;
}
