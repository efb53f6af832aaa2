import { availableParallelism } from "node:os";
import { cloudflareTest } from "@cloudflare/vitest-plugin";
import { defaultExclude, defineConfig } from "vitest/config";
import type { Config } from "./core/config.ts";
import { LeftOutReporter } from "./test/support/left-out-reporter.ts";
import { PATIENCE_MS } from "./test/support/patience.ts";

process.env.WRANGLER_SEND_METRICS = "false";
process.env.CLOUDFLARE_CF_FETCH_ENABLED = "false";
process.env.CLOUDFLARE_LOAD_DEV_VARS_FROM_DOT_ENV = "false";

/** Nothing listens at this address: a test in workerd stands in for whatever it calls. */
const bindings = {
  ERRAND_HOST_URL: "http://host.invalid",
  ERRAND_LOCAL_URL: "http://errand.invalid",
  ERRAND_HOST_SECRET: "test-host-secret-test-host-secret-test-host",
  ERRAND_OPERATOR_SECRET: "test-operator-secret-test-operator-secret-t",
  ERRAND_SEAL_KEY: Buffer.alloc(32, 7).toString("base64url"),
} satisfies Partial<Config>;

const IN_WORKERD = "**/*.workerd.test.ts";
/** These leave nothing behind in their process, and so share one. */
const UNITS = ["channels/**/*.test.ts", "core/**/*.test.ts"];

const exclude = [...defaultExclude, "dist/**"];
const timeouts = {
  // Longer than any one wait, whose own failure says more.
  testTimeout: 3 * PATIENCE_MS,
  hookTimeout: 3 * PATIENCE_MS,
  expect: { poll: { timeout: PATIENCE_MS } },
};

export default defineConfig({
  test: {
    reporters: ["default", new LeftOutReporter()],
    silent: "passed-only",
    // Most end-to-end tests spend half their time waiting.
    maxWorkers: Math.min(2 * availableParallelism(), 8),
    projects: [
      {
        test: {
          name: "node",
          include: ["**/*.test.ts"],
          exclude: [...exclude, ...UNITS, IN_WORKERD],
          ...timeouts,
        },
      },
      {
        test: {
          name: "unit",
          isolate: false,
          include: UNITS,
          exclude: [...exclude, IN_WORKERD],
          ...timeouts,
        },
      },
      {
        plugins: [
          cloudflareTest(({ inject }) => ({
            main: "test/workerd/worker.ts",
            wrangler: { configPath: "wrangler.toml" },
            remoteBindings: false,
            // workerd would print a stack for each object that a test resets.
            verbose: false,
            miniflare: {
              bindings: { ...bindings, ...inject("stores") },
              serviceBindings: { PUBLIC_WEB: { network: { allow: [] } } },
            },
          })),
        ],
        test: {
          name: "workerd",
          // Loading the Worker takes longer than most files. Each `World` cleans up after itself.
          isolate: false,
          include: [IN_WORKERD],
          globalSetup: "test/workerd/stores.ts",
          setupFiles: "test/workerd/loaded-modules.ts",
          exclude,
          ...timeouts,
        },
      },
    ],
  },
});
