/**
 * Preloaded into an installation, this takes over the launcher's cron trigger. Each SIGUSR2 fires
 * it a minute later than the last, and "Ticked" is printed when the Worker has finished.
 */
import { createRequire } from "node:module";

if (process.argv[1]?.endsWith("cli/main.js")) {
  const { prototype } = createRequire(import.meta.url)("miniflare").Miniflare;
  const ready = Object.getOwnPropertyDescriptor(prototype, "ready");
  const startedAt = Date.now();
  let ticks = 0;
  /** @type {import("miniflare").Miniflare["dispatchFetch"]} */
  let dispatch;
  const skipTick = async () => new Response("ok");

  Object.defineProperty(prototype, "ready", {
    get() {
      if (this.dispatchFetch !== skipTick) dispatch = this.dispatchFetch.bind(this);
      this.dispatchFetch = skipTick;
      return ready?.get?.call(this);
    },
  });

  const tick = async () => {
    const time = startedAt + ++ticks * 60_000;
    const response = await dispatch(`http://localhost/cdn-cgi/local/scheduled?time=${time}`);
    process.stdout.write(`Ticked ${ticks}: ${await response.text()}.\n`);
  };
  process.on("SIGUSR2", () => void tick());
}
