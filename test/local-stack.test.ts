import { once } from "node:events";
import { existsSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { ROOT } from "../cli/entry/child.mjs";
import { identityOf } from "../cli/entry/processes.mjs";
import { freePort, listen, loopback } from "../cli/stack/listen.ts";
import {
  createInstallation,
  type Installation,
  type InstallationOptions,
  startInstallation,
} from "./support/installation.ts";
import { descendantsOf, killAll, stillRunning, untilEnded } from "./support/process-tree.ts";
import { until } from "./support/until.ts";

async function prepare(options?: InstallationOptions) {
  const errand = await createInstallation(options);
  onTestFinished(() => errand.remove());
  return errand;
}

describe("one installation through its life", () => {
  let errand: Installation;
  beforeAll(async () => {
    errand = await createInstallation({ env: { ERRAND_TIMEZONE: "Asia/Tokyo" } });
    writeFileSync(
      join(errand.folder, ".env"),
      "ERRAND_ASSISTANT_NAME=Moss\nERRAND_TIMEZONE=Europe/Oslo\nERRAND_MODEL=\n",
    );
  });
  afterAll(() => errand.remove());
  const status = async () => (await errand.api("GET", "/api/status")).body;

  test("is seeded, from the environment and then .env, before its first answer", async () => {
    const firstAnswer = async () => {
      const reach = () => errand.run.hasExited || fetch(`${errand.url}/health`).catch(() => false);
      expect(await until(reach, "the port")).toMatchObject({ status: 200 });
      return status();
    };
    const [, seeded] = await Promise.all([errand.start(), firstAnswer()]);
    expect(seeded).toMatchObject({ assistantName: "Moss", timezone: "Asia/Tokyo" });
  });

  test("prints its address and how to link, and asks nothing", async () => {
    await errand.run.untilPrinted("npx errand pair");
    expect(errand.output).toContain(errand.url);
    expect(errand.output).not.toMatch(/[?{]/);
    expect(errand.log()).toContainEqual(
      expect.objectContaining({ source: "host", event: "host.listening" }),
    );
  });

  test("keeps its home private and its secrets out of the output and the log", () => {
    expect(statSync(errand.home.folder).mode & 0o777).toBe(0o700);
    expect(statSync(errand.home.path("secrets.json")).mode & 0o777).toBe(0o600);
    const written = errand.output + JSON.stringify(errand.log());
    for (const secret of Object.values(errand.secrets)) expect(written).not.toContain(secret);
  });

  test("refuses a second start on its home, and carries on", async () => {
    const second = await errand.cli(["start"], { env: { PORT: String(await freePort()) } });
    expect(second).toMatchObject({ status: 1, stderr: expect.stringContaining("already running") });
    expect((await errand.cli(["status"])).status).toBe(0);
  });

  test("leaves Miniflare's paths to the Worker, which knows none of them", async () => {
    const unknown = await errand.api("GET", "/cdn-cgi/local/scheduled");
    expect(unknown).toMatchObject({ status: 404, body: { error: {} } });
  });

  test.each(["host", "workerd"] as const)(
    "brings back a killed %s, twice running",
    async (part) => {
      for (let round = 0; round < 2; round++) {
        await errand.kill(part);
        await until(() => errand.processes(part).length > 0, `a new ${part}`);
      }
      await errand.untilHealthy();
      expect(errand.processes(part)).toHaveLength(1);
      expect(errand.output).toContain("is being restarted");
      expect(await status()).toMatchObject({ assistantName: "Moss" });
    },
  );

  test("stops cleanly, and restarts unchanged without a build or Postgres", async () => {
    expect(await errand.stop("SIGINT")).toBe(0);
    const logged = errand.log().length;
    await errand.start();
    expect(await status()).toMatchObject({ assistantName: "Moss" });
    expect(errand.output).not.toContain("Building");
    expect(errand.processes("postgres")).toEqual([]);
    expect(
      errand
        .log()
        .slice(logged)
        .map(({ source }) => source),
    ).not.toContain("postgres");
  });

  test("leaves no process when the launcher is killed", async () => {
    const processes = errand.processes();
    await errand.kill("launcher");
    await untilEnded(processes);
    await errand.start();
    expect(await status()).toMatchObject({ assistantName: "Moss" });
  });

  test("leaves no process when the entry script is killed", async () => {
    const processes = errand.processes();
    await errand.stop("SIGKILL");
    expect(stillRunning(processes)).toEqual([]);
    await errand.start();
  });

  test("ends a workerd that outlived all else before it starts another", async () => {
    const orphans = errand.processes("workerd");
    onTestFinished(() => killAll(orphans));
    await killAll(errand.processes().filter(({ pid }) => pid !== orphans[0]!.pid));
    expect(stillRunning(orphans)).toHaveLength(1);
    await errand.start();
    expect(stillRunning(orphans)).toEqual([]);
    expect(await status()).toMatchObject({ assistantName: "Moss" });
  });

  test("spares a process that has only taken over the old workerd's pid", async () => {
    await errand.kill("everything");
    const bystander = errand.spawn(["sleep", "60"]);
    await once(bystander.child, "spawn");
    errand.home.write("workerd.pid", `${identityOf(bystander.child.pid!)}0`);
    await errand.start();
    expect(stillRunning(descendantsOf(bystander.child.pid!))).toHaveLength(1);
  });

  test("will not replace lost secrets", async () => {
    await errand.stop();
    rmSync(errand.home.path("secrets.json"));
    const start = await errand.cli(["start"]);
    expect(start).toMatchObject({
      status: 1,
      stderr: expect.stringContaining("secrets.json is missing"),
    });
    expect(existsSync(errand.home.path("secrets.json"))).toBe(false);
  });
});

test("npm start makes its own database, and leaves no process when npm is killed", async () => {
  const errand = await prepare({ command: ["npm", "start", "--prefix", ROOT] });
  rmSync(errand.home.folder, { recursive: true });
  await errand.start();
  const processes = errand.processes();
  await errand.stop("SIGKILL");
  expect(processes.map(({ command }) => command).join()).toContain("workerd");
  expect(stillRunning(processes)).toEqual([]);
});

test("given stores are used in place of the embedded ones", async () => {
  const errand = await startInstallation({ ownStores: true });
  onTestFinished(() => errand.remove());
  expect(errand.stores!.postgres.calls).toBeGreaterThan(0);
  expect(
    ["postgres", "redis.sqlite"].filter((name) => existsSync(join(errand.home.folder, name))),
  ).toEqual([]);
});

test("a start that cannot work fails, naming the cause", async () => {
  const errand = await prepare();
  await using taken = await listen(loopback());
  const faults: [Record<string, string>, string][] = [
    [{ PORT: String(taken.port) }, `Port ${taken.port} is in use`],
    [{ PORT: "http" }, 'PORT is "http"'],
    [{ ERRAND_PUBLIC_URL: "errand.example" }, "ERRAND_PUBLIC_URL must be"],
    [{ UPSTASH_REDIS_REST_TOKEN: "half" }, "UPSTASH_REDIS_REST_URL"],
    [{ ERRAND_HOME: join(ROOT, "package.json/home") }, "Set ERRAND_HOME"],
    [{ TELEGRAM_PROXY: "nonsense" }, "TELEGRAM_PROXY must be"],
    [{ ERRAND_TIMEZONE: "Mars/Olympus" }, "ERRAND_TIMEZONE"],
  ];
  for (const [env, cause] of faults) {
    const { status, stdout, stderr } = await errand.cli(["start"], { env });
    expect({ status, stdout, stderr }).toEqual({
      status: 1,
      stdout: "",
      stderr: expect.stringContaining(cause),
    });
    expect(stderr).not.toMatch(/^\s+at /m);
  }
});
