import { cloudflareTest } from "@cloudflare/vitest-plugin";
import { defaultExclude, defineConfig } from "vitest/config";
import type { Config } from "./core/config.ts";
import { LeftOutReporter } from "./test/support/left-out-reporter.ts";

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

const exclude = [...defaultExclude, "dist/**"];
const timeouts = { testTimeout: 60_000, hookTimeout: 60_000 };

export default defineConfig({
  test: {
    reporters: ["default", new LeftOutReporter()],
    projects: [
      {
        test: {
          name: "node",
          include: ["**/*.test.ts"],
          exclude: [...exclude, "**/*.workerd.test.ts"],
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
            miniflare: { bindings: { ...bindings, ...inject("stores") } },
          })),
        ],
        test: {
          name: "workerd",
          include: ["**/*.workerd.test.ts"],
          globalSetup: "test/workerd/stores.ts",
          exclude,
          ...timeouts,
        },
      },
    ],
  },
});
