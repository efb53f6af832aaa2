import type { RequestListener } from "node:http";
import { jsonEndpoint } from "./json-endpoint.ts";
import { type Reply, RedisError, runCommand } from "./redis-commands.ts";
import type { Redis } from "./redis.ts";

/** Speaks Upstash's REST protocol: one command at `/`, several at `/pipeline` or `/multi-exec`. */
export function upstashEndpoint(redis: Redis, token: string): RequestListener {
  return jsonEndpoint({
    token,
    tokenOf: ({ headers }) => headers.authorization?.replace(/^Bearer /, ""),
    errorBody: (error) => ({ error }),
    answer(body, { url, headers }) {
      const isBatch = url === "/pipeline" || url === "/multi-exec";
      const commands = isBatch ? body : [body];
      if (!Array.isArray(commands) || !commands.every((command) => Array.isArray(command))) {
        throw new SyntaxError("ERR a command is a JSON array");
      }
      const answers = redis.atomically(() =>
        commands.map((command) => {
          try {
            const reply = runCommand(redis, command.map(String));
            const isEncoded = headers["upstash-encoding"] === "base64" && reply !== "OK";
            return { result: isEncoded ? encode(reply) : reply };
          } catch (error) {
            if (error instanceof RedisError) return { error: error.message };
            throw error;
          }
        }),
      );
      if (isBatch) return { status: 200, body: answers };
      return { status: answers[0]?.error ? 400 : 200, body: answers[0] };
    },
  });
}

function encode(reply: Reply): Reply {
  if (Array.isArray(reply)) return reply.map(encode);
  return typeof reply === "string" ? Buffer.from(reply).toString("base64") : reply;
}
