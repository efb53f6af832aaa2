/**
 * Builds the Worker into dist/worker. wrangler would make one file, all of it parsed at each start.
 * Here a dynamic import becomes a module of its own, which workerd compiles only when it is used.
 */
import { rm } from "node:fs/promises";
import { build } from "esbuild";
import { gaugePdfs } from "../features/documents/readers/pdf-plugin.mjs";

const FOLDER = "dist/worker";

await rm(FOLDER, { recursive: true, force: true });
await build({
  entryPoints: ["worker/index.ts"],
  outdir: FOLDER,
  bundle: true,
  splitting: true,
  // wrangler.toml finds them by this ending, which no file of a package has.
  chunkNames: "[name]-[hash].part",
  minify: true,
  keepNames: true,
  format: "esm",
  target: "es2024",
  conditions: ["workerd", "worker", "browser"],
  external: ["node:*", "cloudflare:*"],
  loader: { ".sql": "text" },
  plugins: [gaugePdfs],
  logLevel: "warning",
});
