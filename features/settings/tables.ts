import { bigint, boolean, jsonb, pgTable, primaryKey, text, timestamp } from "drizzle-orm/pg-core";
import { PROVIDER_KINDS } from "../../core/model/types.ts";
import { MODES, POLICIES } from "../../core/policy/admission.ts";

export interface ModelChoice {
  provider: string;
  model: string;
}

export const workspaces = pgTable("workspaces", {
  id: text("id").primaryKey(),
  name: text("name").notNull(),
  timezone: text("timezone").notNull(),
  dailyTokens: bigint("daily_tokens", { mode: "number" }).notNull(),
  /** The model, then its fallbacks. */
  models: jsonb("models").$type<ModelChoice[]>().notNull().default([]),
  /** A hash of each variable that has been used as a seed. */
  seeded: jsonb("seeded").$type<Record<string, string>>().notNull().default({}),
});

const owned = {
  workspace: text("workspace")
    .notNull()
    .references(() => workspaces.id),
  id: text("id").notNull(),
  createdAt: timestamp("created_at", { withTimezone: true }).notNull().defaultNow(),
};

export const agents = pgTable(
  "agents",
  { ...owned, name: text("name").notNull(), instructions: text("instructions").notNull() },
  (table) => [primaryKey({ columns: [table.workspace, table.id] })],
);

export const connections = pgTable(
  "connections",
  {
    ...owned,
    channel: text("channel").notNull(),
    mode: text("mode", { enum: MODES }).notNull(),
    dmPolicy: text("dm_policy", { enum: POLICIES }).notNull().default("allowlist"),
    groupPolicy: text("group_policy", { enum: POLICIES }).notNull().default("allowlist"),
    requireMention: boolean("require_mention").notNull().default(true),
    allowsEveryone: boolean("allows_everyone").notNull().default(false),
    groupGuests: boolean("group_guests").notNull().default(false),
    sealed: text("sealed"),
  },
  (table) => [primaryKey({ columns: [table.workspace, table.id] })],
);

export const providers = pgTable(
  "providers",
  {
    ...owned,
    baseUrl: text("base_url").notNull(),
    kind: text("kind", { enum: PROVIDER_KINDS }),
    sealed: text("sealed"),
  },
  (table) => [primaryKey({ columns: [table.workspace, table.id] })],
);

export const tokens = pgTable(
  "tokens",
  {
    ...owned,
    name: text("name").notNull(),
    person: text("person").notNull(),
    hash: text("hash").notNull(),
  },
  (table) => [primaryKey({ columns: [table.workspace, table.id] })],
);
