import * as z from "zod";
import type { Action, RouteSyntax } from "../core/action/action.ts";

const ErrorBody = z.object({ error: z.object({ code: z.string(), message: z.string() }) });

const PUBLIC = {
  "/health": "200 once messages can be taken.",
  "/api/openapi.json": "This document.",
};

/** The API in OpenAPI 3.1, made from the schemas that validate its input. */
export function describeApi(actions: Action<never>[]): object {
  const paths: Record<string, Record<string, object>> = {};
  for (const [path, summary] of Object.entries(PUBLIC)) {
    paths[path] = { get: { summary, security: [], responses: { 200: { description: summary } } } };
  }
  for (const action of actions) {
    if (!action.route) continue;
    const path = action.route.path.replace(/:(\w+)/g, "{$1}");
    paths[path] = {
      ...paths[path],
      [action.route.method.toLowerCase()]: operation(action, action.route),
    };
  }
  return {
    openapi: "3.1.0",
    info: { title: "Errand", version: "1" },
    components: { securitySchemes: { bearer: { type: "http", scheme: "bearer" } } },
    paths,
  };
}

function operation(
  { name, description, input }: Action<never>,
  { method, path }: RouteSyntax,
): object {
  const { properties = {}, required = [], ...schema } = jsonSchema(input);
  const isInPath = (field: string): boolean => path.split("/").includes(`:${field}`);
  const hasBody = method !== "GET" && method !== "DELETE";
  const fields = Object.entries(properties);
  const body =
    fields.length === 0
      ? schema
      : {
          ...schema,
          properties: Object.fromEntries(fields.filter(([field]) => !isInPath(field))),
          required: required.filter((field) => !isInPath(field)),
        };
  return {
    operationId: name,
    summary: description,
    security: [{ bearer: [] }],
    parameters: fields
      .filter(([field]) => isInPath(field) || !hasBody)
      .map(([field, fieldSchema]) => ({
        name: field,
        in: isInPath(field) ? "path" : "query",
        required: required.includes(field),
        schema: fieldSchema,
      })),
    requestBody: hasBody ? asJson(body) : undefined,
    responses: {
      200: { description: "Done.", ...asJson({ type: "object" }) },
      default: { description: "Refused, with the cause.", ...asJson(jsonSchema(ErrorBody)) },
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
