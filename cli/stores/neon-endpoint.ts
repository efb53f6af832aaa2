import type { IncomingHttpHeaders, RequestListener } from "node:http";
import { jsonEndpoint } from "./json-endpoint.ts";
import type { Statement } from "./postgres-process.ts";
import type { Postgres } from "./postgres.ts";

const ISOLATION_LEVELS = new Map([
  ["ReadUncommitted", "READ UNCOMMITTED"],
  ["ReadCommitted", "READ COMMITTED"],
  ["RepeatableRead", "REPEATABLE READ"],
  ["Serializable", "SERIALIZABLE"],
]);

/** The variables that point the Neon driver at an endpoint. */
export function neonSettings(
  origin: string,
  token: string,
): { DATABASE_URL: string; DATABASE_HTTP_URL: string } {
  return {
    DATABASE_URL: `postgresql://errand:${token}@localhost/errand`,
    DATABASE_HTTP_URL: `${origin}/sql`,
  };
}

/** Speaks Neon's SQL-over-HTTP protocol, with the token as the connection string's password. */
export function neonEndpoint(postgres: Postgres, token: string): RequestListener {
  return jsonEndpoint({
    token,
    tokenOf: ({ headers }) => URL.parse(String(headers["neon-connection-string"]))?.password,
    errorBody: (message) => ({ message }),
    async answer(body, { headers }) {
      const batch = (body as { queries?: unknown } | null)?.queries;
      const statements = batch ?? [body];
      if (!Array.isArray(statements) || !statements.every(isStatement)) {
        throw new SyntaxError("Send {query, params}, or {queries} with a list of them.");
      }
      const outcome = await postgres.run(statements, transactionModes(headers));
      if ("error" in outcome) return { status: 400, body: outcome.error };
      return { status: 200, body: batch ? { results: outcome.results } : outcome.results[0] };
    },
  });
}

function isStatement(value: Partial<Statement> | null): value is Statement {
  return typeof value?.query === "string" && Array.isArray(value.params);
}

function transactionModes(headers: IncomingHttpHeaders): string {
  const level = ISOLATION_LEVELS.get(String(headers["neon-batch-isolation-level"]));
  return [
    level && `ISOLATION LEVEL ${level}`,
    headers["neon-batch-read-only"] === "true" && "READ ONLY",
    headers["neon-batch-deferrable"] === "true" && "DEFERRABLE",
  ]
    .filter(Boolean)
    .join(", ");
}
