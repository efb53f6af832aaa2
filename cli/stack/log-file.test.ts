import { mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { LogFile } from "./log-file.ts";

test("keeps the newest lines as JSON in two files of bounded size, across restarts", () => {
  const folder = mkdtempSync(join(tmpdir(), "errand-log-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const path = join(folder, "log");
  for (let n = 0; n < 100; n++)
    new LogFile(path, 1000).writeLine("host", JSON.stringify({ level: "info", event: "tick", n }));
  new LogFile(path, 1000).writeLine("worker", "not { JSON");

  expect(readdirSync(folder)).toEqual(["log", "log.1"]);
  const texts = [`${path}.1`, path].map((file) => readFileSync(file, "utf8"));
  for (const text of texts) expect(text.length).toBeLessThanOrEqual(1000);
  expect(
    texts
      .join("")
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line))
      .slice(-2),
  ).toMatchObject([
    { source: "host", event: "tick", n: 99 },
    { source: "worker", event: "output", text: "not { JSON" },
  ]);
});
