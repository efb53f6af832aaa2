import { defineConfig } from "drizzle-kit";

export default defineConfig({
  dialect: "postgresql",
  schema: "features/settings/tables.ts",
  out: "migrations/postgres",
});
