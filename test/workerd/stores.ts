/** Runs in Node, once: the launcher's own Neon and Upstash endpoints, for every test in workerd. */
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { TestProject } from "vitest/node";
import { TestStores } from "../support/stores.ts";

export default async function serveStores(project: TestProject) {
  const folder = await mkdtemp(join(tmpdir(), "errand-workerd-"));
  const stores = await TestStores.open(folder);
  project.provide("stores", stores.env);
  return async () => {
    await stores.close();
    await rm(folder, { recursive: true, force: true });
  };
}
