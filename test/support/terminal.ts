import { spawnSync } from "node:child_process";
import type { TestContext } from "vitest";

/** Wraps a command so that it runs in a pseudo-terminal, which its stdin types into. */
export function inTerminal({ skip }: TestContext, command: string[]) {
  const version = spawnSync("script", ["--version"], { encoding: "utf8" }).stdout;
  skip(!version?.includes("util-linux"), "needs the program `script` from util-linux");
  const quoted = command.map((word) => `'${word.replaceAll("'", `'\\''`)}'`);
  return ["script", "--quiet", "--return", "--command", `exec ${quoted.join(" ")}`, "/dev/null"];
}
