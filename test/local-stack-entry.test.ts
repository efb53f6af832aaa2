import { cpSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { ROOT } from "../cli/entry/child.mjs";
import { Run } from "./support/installation.ts";

/** Stands in for cli/build.ts: its command line prints the one source file and its arguments. */
const BUILD = `
  import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
  const source = readFileSync("core/source.ts", "utf8");
  if (source === "broken") throw new Error("core/source.ts is broken");
  mkdirSync(process.argv[2] + "/cli", { recursive: true });
  writeFileSync(process.argv[2] + "/cli/main.js", \`console.log("\${source}", ...process.argv.slice(2))\`);
`;

/** A fresh clone with the real entry script, whose only package is a folder of its own. */
function clone() {
  const root = mkdtempSync(join(tmpdir(), "errand-clone-"));
  onTestFinished(() => rmSync(root, { recursive: true }));
  for (const path of ["cli/errand.mjs", "cli/entry"])
    cpSync(join(ROOT, path), join(root, path), { recursive: true });
  const write = (path: string, content: string | object) => {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(
      join(root, path),
      typeof content === "string" ? content : JSON.stringify(content),
    );
  };
  const dependOn = (version: string) => {
    const dependencies = { part: "file:part" };
    write("part/package.json", { name: "part", version });
    write("package.json", { type: "module", dependencies });
    const packages = {
      "": { dependencies },
      "node_modules/part": { resolved: "part", link: true },
      part: { version },
    };
    write("package-lock.json", { lockfileVersion: 3, packages });
  };
  const enter = async (...args: string[]) => {
    const env = {
      PATH: process.env.PATH,
      HOME: root,
      npm_config_offline: "true",
      npm_config_update_notifier: "false",
    };
    const run = new Run([process.execPath, "cli/errand.mjs", ...args], env, root);
    return { status: await run.ended, stdout: run.stdout, stderr: run.stderr };
  };
  write("cli/build.ts", BUILD);
  write("core/source.ts", "first");
  dependOn("1.0.0");
  return { write, dependOn, enter };
}

test("starts that come at once share one install and one build, and the next needs neither", async () => {
  const { enter, write } = clone();
  const runs = await Promise.all(["a", "b", "c"].map((name) => enter(name)));
  expect(runs.map(({ stdout }) => stdout)).toEqual(["first a\n", "first b\n", "first c\n"]);
  expect(runs.flatMap(({ stderr }) => stderr.match(/Installing|Building/g) ?? []).sort()).toEqual([
    "Building",
    "Installing",
  ]);
  write("core/source.test.ts", "a test is not a source");
  expect(await enter()).toEqual({ status: 0, stdout: "first\n", stderr: "" });
});

test("a changed source is built, a changed lockfile installed, and a failed build not kept", async () => {
  const { enter, write, dependOn } = clone();
  await enter();
  write("core/source.ts", "second");
  expect(await enter()).toEqual({ status: 0, stdout: "second\n", stderr: "Building Errand.\n" });
  dependOn("2.0.0");
  expect((await enter()).stderr).toContain("Installing");
  write("core/source.ts", "broken");
  for (let attempt = 0; attempt < 2; attempt++) {
    expect(await enter()).toMatchObject({
      status: 1,
      stderr: expect.stringMatching(/is broken.*Building Errand failed/s),
    });
  }
});

test("a failed install stops at once and names the cause", async () => {
  const { enter, write } = clone();
  write("package.json", { dependencies: { part: "file:part", other: "file:other" } });
  write("other/package.json", { name: "other", version: "1.0.0" });
  const { status, stderr } = await enter();
  expect(status).toBe(1);
  expect(stderr).toMatch(/Missing: other@1.0.0.*Installing the packages failed/s);
  expect(stderr).not.toContain("Building");
});

test("--exec passes on arguments and the exit status", async () => {
  const run = await clone().enter(
    "--exec",
    "node",
    "-p",
    "process.exitCode = 3, process.argv[1]",
    "two words",
  );
  expect(run).toMatchObject({ status: 3, stdout: "two words\n" });
});
