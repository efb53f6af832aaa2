import { Redis } from "@upstash/redis/cloudflare";
import type { Config } from "../../core/config.ts";
import { faultOf, log } from "../../core/log.ts";
import { Refusal } from "../../core/refusal.ts";
import { SECOND } from "../../core/time/wait.ts";

/** Runs `work` against Redis, and turns a failure into an answer that names it. */
export async function withRedis<Result>(
  { UPSTASH_REDIS_REST_URL: url, UPSTASH_REDIS_REST_TOKEN: token }: Config,
  work: (redis: Redis) => Promise<Result>,
): Promise<Result> {
  const redis = new Redis({
    url,
    token,
    retry: false,
    enableTelemetry: false,
    enableAutoPipelining: false,
    signal: () => AbortSignal.timeout(5 * SECOND),
  });
  try {
    return await work(redis);
  } catch (error) {
    log("error", "redis.failed", faultOf(error));
    const message = "Redis did not answer, so nobody can sign in now. Chats and API tokens work.";
    throw new Refusal("unavailable", message);
  }
}
