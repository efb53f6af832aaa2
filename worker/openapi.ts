import * as z from "zod";
import type { Action, RouteSyntax } from "../core/action/action.ts";
import { type Role, ROLES } from "../core/policy/actor.ts";
import { type Need, needOf } from "../features/tokens/scopes.ts";
import { FIRST_WORKSPACE } from "../features/tokens/tokens.ts";

const ErrorBody = z.object({ error: z.object({ code: z.string(), message: z.string() }) });

/** As much of an action as describes it. One with no `allowed` is public. */
export type Described = Pick<Action<never>, "name" | "description" | "input" | "route"> &
  Partial<Pick<Action<never>, "allowed">>;

/** Who may call a route. Its input can ask for more, as making an admin asks for the owner. */
type Rule = { role: "nobody" } | { role: Role; scope: Need; firstWorkspaceOnly?: true };

/** The API in OpenAPI 3.1, made from the code that validates its input and checks its callers. */
export function describeApi(routes: Described[], cookie: string): object {
  const paths: Record<string, Record<string, object>> = {};
  for (const described of routes) {
    const { route } = described;
    if (!route) continue;
    const path = route.path.replace(/:(\w+)/g, "{$1}");
    paths[path] = { ...paths[path], [route.method.toLowerCase()]: operation(described, route) };
  }
  return {
    openapi: "3.1.0",
    info: {
      title: "Errand",
      version: "1",
      description: "Each operation's `x-rule` gives the least role and the scope that it needs.",
    },
    components: {
      securitySchemes: {
        bearer: { type: "http", scheme: "bearer" },
        session: { type: "apiKey", in: "cookie", name: cookie },
      },
      schemas: { Error: jsonSchema(ErrorBody) },
    },
    paths,
  };
}

/** Found by asking the action itself, so the document cannot differ from what is enforced. */
function ruleOf({ name, allowed }: Described, route: RouteSyntax): Rule {
  if (!allowed) return { role: "nobody" };
  const admits = (workspace: string, role: Role): boolean =>
    allowed({ workspace, person: { id: "", name: "", role, timezone: "UTC" }, audience: "person" });
  const role = ROLES.find((it) => admits(FIRST_WORKSPACE, it));
  if (!role) throw new Error(`Nobody may call the route of ${name}`);
  return { role, scope: needOf(route), firstWorkspaceOnly: !admits("", role) || undefined };
}

function operation(described: Described, route: RouteSyntax): object {
  const { properties = {}, required = [], ...schema } = jsonSchema(described.input);
  const isInPath = (field: string): boolean => route.path.split("/").includes(`:${field}`);
  const hasBody = route.method !== "GET" && route.method !== "DELETE";
  const fields = Object.entries(properties);
  const body =
    fields.length === 0
      ? schema
      : {
          ...schema,
          properties: Object.fromEntries(fields.filter(([field]) => !isInPath(field))),
          required: required.filter((field) => !isInPath(field)),
        };
  const rule = ruleOf(described, route);
  return {
    operationId: described.name,
    summary: described.description,
    security: "scope" in rule ? [{ bearer: [rule.scope] }, { session: [] }] : [],
    "x-rule": rule,
    parameters: fields
      .filter(([field]) => isInPath(field) || !hasBody)
      .map(([field, fieldSchema]) => ({
        name: field,
        in: isInPath(field) ? "path" : "query",
        required: isInPath(field) || required.includes(field),
        schema: fieldSchema,
      })),
    requestBody: hasBody ? asJson(body) : undefined,
    responses: {
      200: { description: "Done.", ...asJson({ type: "object" }) },
      default: {
        description: "Refused, with the cause.",
        ...asJson({ $ref: "#/components/schemas/Error" }),
      },
    },
  };
}

function jsonSchema(schema: z.ZodType): z.core.JSONSchema.BaseSchema {
  const { $schema: _, ...rest } = z.toJSONSchema(schema, { io: "input" });
  return rest;
}

function asJson(schema: object): object {
  return { content: { "application/json": { schema } } };
}
