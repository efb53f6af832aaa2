/** `npm run demo`: a throwaway installation, and a page with pretend phones that talk to it. */
import { spawn } from "node:child_process";
import { once } from "node:events";
import { provideBuild } from "../../cli/entry/build-cache.mjs";
import { STOP_SIGNALS } from "../../cli/entry/signals.mjs";
import { hasTerminal, messageOf, say, warn } from "../../cli/terminal/output.ts";
import { servePage } from "./server.ts";
import { startStage } from "./stage.ts";

const stopping = new AbortController();
const stop = () => stopping.abort();
const stopped = once(stopping.signal, "abort");
for (const signal of STOP_SIGNALS) process.on(signal, stop);
process.stdout.on("error", stop);
process.stderr.on("error", stop);
// An entry script that was killed can pass on no signal.
const entry = process.ppid;
setInterval(() => process.ppid !== entry && stop(), 500);

// libsignal prints whole sessions there.
console.info = () => {};

function openBrowser(url: string) {
  const opener = process.platform === "darwin" ? "open" : "xdg-open";
  // Its own process group keeps Ctrl+C from closing the browser.
  spawn(opener, [url], { stdio: "ignore", detached: true })
    .on("error", () => say("Open that address in a browser."))
    .unref();
}

async function run() {
  await provideBuild(process.execPath);
  say("Starting a throwaway Errand, and linking it to a pretend phone.");
  await using parts = new AsyncDisposableStack();
  const stage = await startStage(parts, stopping.signal);
  const { url } = await servePage(stage, parts);
  say(`\nThe demo is ready at ${url}\n`);
  say("Its model is a script, and nothing leaves this machine. Ctrl+C stops it and deletes it.");
  if (hasTerminal()) openBrowser(url);
  await Promise.race([stopped, stage.errand.run.ended]);
  if (!stopping.signal.aborted) throw new Error(`Errand stopped:\n${stage.errand.output}`);
}

try {
  await run();
} catch (error) {
  // Whatever was under way fails when the demo is stopped.
  if (!stopping.signal.aborted) {
    warn(messageOf(error));
    process.exit(1);
  }
}
say("The demo has stopped, and its data is deleted.");
process.exit(0);
