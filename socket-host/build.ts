import { readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { build, type Plugin, type PluginBuild } from "esbuild";

/** Baileys and `ws` look for these at run time, for features that the host does not use. */
const UNUSED_EXTRAS = [
  "audio-decode",
  "bufferutil",
  "jimp",
  "link-preview-js",
  "music-metadata",
  "sharp",
  "utf-8-validate",
];

/**
 * libsignal has one queue per contact for the whole process, and runs a job that had to wait in the
 * async context of an earlier one. Baileys keeps its key transaction in that context, so when two
 * numbers deal with one contact at once, a ratchet step would be saved outside its transaction.
 */
const bindSignalJobs: Plugin = {
  name: "bind-signal-jobs",
  setup(bundler: PluginBuild): void {
    bundler.onLoad({ filter: /libsignal[\\/]src[\\/]queue_job\.js$/ }, async ({ path }) => ({
      contents: `${await readFile(path, "utf8")}
        const { AsyncResource } = require("node:async_hooks");
        const enqueue = module.exports;
        module.exports = (bucket, job) => enqueue(bucket, AsyncResource.bind(job));`,
    }));
  },
};

/** Bundles the host into `outdir`, which then needs nothing but Node: `node outdir/main.js`. */
export async function buildHost(outdir: string): Promise<void> {
  await build({
    entryPoints: [join(import.meta.dirname, "main.ts")],
    outdir,
    bundle: true,
    // Each channel becomes a chunk that is loaded only when it is used.
    splitting: true,
    format: "esm",
    platform: "node",
    target: "node24",
    external: UNUSED_EXTRAS,
    plugins: [bindSignalJobs],
    // V8 keeps the source in memory. Names stay, for the stack frames in the log.
    minifyWhitespace: true,
    minifySyntax: true,
    banner: {
      js: 'import{createRequire as requireFrom}from"node:module";const require=requireFrom(import.meta.url);',
    },
    logLevel: "error",
  });
  await writeFile(join(outdir, "package.json"), '{ "type": "module" }\n');
}

if (import.meta.main) {
  const outdir = process.argv[2];
  if (!outdir) throw new Error("Usage: node socket-host/build.ts OUTDIR");
  await buildHost(outdir);
}
