/**
 * Preloaded into an installation, this takes over the launcher's cron trigger. Each SIGUSR2 fires
 * it a minute later than the last, and "Ticked" is printed when the Worker has finished.
 */
import { createRequire } from "node:module";

if (process.argv[1]?.endsWith("cli/main.js")) {
  const { prototype } = createRequire(import.meta.url)("miniflare").Miniflare;
  const { getWorker } = prototype;
  const ready = Object.getOwnPropertyDescriptor(prototype, "ready");
  const startedAt = Date.now();
  let ticks = 0;
  /** @type {import("miniflare").Miniflare} */
  let runtime;
  const remember = (/** @type {typeof runtime} */ latest) => (runtime = latest);

  Object.defineProperty(prototype, "ready", {
    get() {
      return ready?.get?.call(remember(this));
    },
  });
  prototype.getWorker = async () => ({ scheduled: async () => {} });

  const tick = async () => {
    const scheduledTime = new Date(startedAt + ++ticks * 60_000);
    const { outcome } = await (await getWorker.call(runtime)).scheduled({ scheduledTime });
    process.stdout.write(`Ticked ${ticks}: ${outcome}.\n`);
  };
  process.on("SIGUSR2", () => void tick());
}
