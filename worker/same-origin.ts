import type { Context } from "hono";
import { Refusal } from "../core/refusal.ts";
import type { App } from "./http.ts";

/**
 * Refuses what another site's page made a browser send. A browser always says where such a request
 * comes from, so one that does not say is a script's, whose cookie is its own.
 */
export async function requireSameOrigin(context: Context<App>): Promise<void> {
  const { req: request } = context;
  if (!isSameOrigin(context)) {
    throw new Refusal(
      "forbidden",
      "That request came from another site. If it is yours, set ERRAND_PUBLIC_URL to its address.",
    );
  }
  // No form can send this type, and no other site's script without asking first.
  const isJson = /^application\/json\b/i.test(request.header("content-type") ?? "");
  if (!isJson && (await request.text()) !== "") {
    throw new Refusal("invalid", "Send the body with `Content-Type: application/json`.");
  }
}

function isSameOrigin({ req: request, env }: Context<App>): boolean {
  const site = request.header("sec-fetch-site");
  if (site) return site === "same-origin" || site === "none";
  const origin = request.header("origin");
  if (origin === undefined) return true;
  return (
    URL.parse(origin)?.host === new URL(request.url).host ||
    origin === URL.parse(env.ERRAND_PUBLIC_URL ?? "")?.origin
  );
}
