import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { build } from "esbuild";
import { convertV4MiniflareOptions, Miniflare } from "miniflare";
import type { ChartInput } from "../../features/documents/chart.ts";
import type { DocumentInput } from "../../features/documents/make.ts";
import { gaugePdfs } from "../../features/documents/readers/pdf-plugin.mjs";

/** Starts `worker.ts` in workerd, with the packages and the fonts of a real build. */
export async function openWorkshop(options: { inspectorPort?: number } = {}) {
  const folder = mkdtempSync(join(tmpdir(), "errand-documents-"));
  execFileSync(process.execPath, ["features/documents/copy-fonts.mjs", join(folder, "fonts")]);
  await build({
    entryPoints: ["test/documents/worker.ts"],
    outdir: folder,
    bundle: true,
    format: "esm",
    conditions: ["workerd", "worker", "browser"],
    external: ["node:*"],
    plugins: [gaugePdfs],
    logLevel: "error",
  });
  const runtime = new Miniflare(
    convertV4MiniflareOptions({
      ...options,
      cf: false,
      telemetry: { enabled: false },
      handleStructuredLogs: () => {},
      modulesRoot: folder,
      modules: [{ type: "ESModule", path: join(folder, "worker.js") }],
      compatibilityDate: "2026-12-01",
      compatibilityFlags: ["nodejs_compat"],
      serviceBindings: { ASSETS: { disk: { path: folder } } },
    }),
  );
  const origin = await runtime.ready;
  const post = async (path: string, body: string | Uint8Array) => {
    const response = await fetch(new URL(path, origin), { method: "POST", body });
    if (!response.ok) throw new Error(await response.text());
    return response;
  };
  const made = async (path: string, input: unknown) =>
    (await post(path, JSON.stringify(input))).bytes();
  return {
    folder,
    runtime,
    read: async (file: string | Uint8Array, name = "file") =>
      (await post(`/read?name=${name}`, file)).json() as Promise<{ text: string; problem: string }>,
    make: (input: DocumentInput) => made("/make", input),
    chart: (input: ChartInput) => made("/chart", input),
    async close() {
      await runtime.dispose();
      rmSync(folder, { recursive: true });
    },
  };
}

export type Workshop = Awaited<ReturnType<typeof openWorkshop>>;
