import * as z from "zod";
import { actionsOn } from "../../core/action/action.ts";
import { Nothing, text } from "../../core/action/inputs.ts";
import { HeaderValue, OwnServer } from "../../core/outbound/own-server.ts";
import { ownerInPrivate, ROLES } from "../../core/policy/actor.ts";
import { ASSISTANT } from "../chats/access.ts";
import { MODES } from "./catalogue.ts";
import type { McpServices } from "./tools.ts";

const action = actionsOn<McpServices>();

const PATH = "/api/mcp/servers";
const Id = z.strictObject({ id: z.string() });
const About = text(100, 0).describe("What it is for. The model loads its tools by this.");
const Agents = z.array(z.string()).max(200);
const Roles = z.array(z.enum(ROLES)).max(ROLES.length);

const ownersChange = { allowed: ownerInPrivate, effect: () => "consequential" as const };

export const mcpActions = [
  action({
    name: "mcp_list",
    description: "List the MCP servers with their tools, and the agents that one can be given to.",
    input: Nothing,
    allowed: ownerInPrivate,
    effect: () => "read",
    idempotent: true,
    run: (_, { workspace }) => workspace.mcp.list(),
    route: { method: "GET", path: PATH },
  }),
  action({
    ...ownersChange,
    name: "mcp_add",
    description: "Add an MCP server, and list its tools. One with OAuth needs a sign-in next.",
    input: z
      .strictObject({
        name: text(24).regex(/^[a-z][a-z\d ]*$/i, "Use Latin letters, digits and spaces."),
        url: OwnServer,
        about: About.default(""),
        auth: z.enum(["none", "header", "oauth"]).default("none"),
        key: HeaderValue.optional(),
        header: z
          .string()
          .regex(/^[\w-]{1,64}$/, "That is not a header's name.")
          .optional()
          .describe("By default Authorization, where Bearer is put before a bare key."),
        agents: Agents.default([ASSISTANT]),
        roles: Roles.default(["owner"]),
        inGroups: z.boolean().default(false),
      })
      .refine(({ auth, key }) => (auth === "header") === (key !== undefined), {
        error: 'A key goes with `auth: "header"`, which needs one.',
      }),
    idempotent: false,
    run: ({ key, header, ...config }, { workspace }) => workspace.mcp.add(config, key, header),
    route: { method: "POST", path: PATH },
  }),
  action({
    ...ownersChange,
    name: "mcp_change",
    description: "Change who may use an MCP server, what it is for, or its key.",
    input: Id.extend({
      about: About.optional(),
      agents: Agents.optional(),
      roles: Roles.optional(),
      inGroups: z.boolean().optional(),
      key: HeaderValue.optional(),
    }),
    idempotent: true,
    run: ({ id, key, ...changes }, { workspace }) => workspace.mcp.change(id, changes, key),
    route: { method: "PATCH", path: `${PATH}/:id` },
  }),
  action({
    ...ownersChange,
    name: "mcp_remove",
    description: "Remove an MCP server, and erase its key or sign-in.",
    input: Id,
    idempotent: true,
    run: ({ id }, { workspace }) => workspace.mcp.remove(id),
    route: { method: "DELETE", path: `${PATH}/:id` },
  }),
  action({
    ...ownersChange,
    name: "mcp_refresh",
    description: "List an MCP server's tools again. One that has changed is no longer a read.",
    input: Id,
    idempotent: true,
    run: ({ id }, { workspace }) => workspace.mcp.refresh(id),
    route: { method: "POST", path: `${PATH}/:id/refresh` },
  }),
  action({
    ...ownersChange,
    name: "mcp_mark",
    description: "Say whether a tool needs approval, only reads, or is off.",
    input: Id.extend({ fingerprint: z.string(), mode: z.enum(MODES) }),
    idempotent: true,
    run: ({ id, fingerprint, mode }, { workspace }) => workspace.mcp.mark(id, fingerprint, mode),
    route: { method: "PUT", path: `${PATH}/:id/tools/:fingerprint` },
  }),
  action({
    ...ownersChange,
    name: "mcp_connect",
    description: "Start signing in to an MCP server. Gives the page to open within ten minutes.",
    input: Id,
    idempotent: false,
    run: ({ id }, { workspace }) => workspace.mcp.beginSignIn(id),
    route: { method: "POST", path: `${PATH}/:id/connect` },
  }),
  action({
    ...ownersChange,
    name: "mcp_callback",
    description: "Finish a sign-in, with what the server sent to the dashboard's /mcp/callback.",
    input: z.strictObject({ state: text(200), code: text(4000), iss: text(500).optional() }),
    idempotent: false,
    run: (answer, { workspace }) => workspace.mcp.finishSignIn(answer),
    route: { method: "POST", path: "/api/mcp/callback" },
  }),
];
