import type { Context } from "hono";
import type { App } from "./http.ts";

const BUILT_FILE = /^\/assets\/[\w-]+\.(js|css|svg|woff2)$/;
const NOT_A_PAGE = /^\/(api|v1|ingress|operator|assets)(\/|$)/;

const TYPES: Record<string, string> = {
  html: "text/html; charset=utf-8",
  js: "text/javascript; charset=utf-8",
  css: "text/css; charset=utf-8",
  svg: "image/svg+xml",
  woff2: "font/woff2",
};

const POLICY = [
  "default-src 'none'",
  ...["script", "style", "img", "font", "connect"].map((kind) => `${kind}-src 'self'`),
  "base-uri 'none'",
  "form-action 'none'",
  "frame-ancestors 'none'",
  // The browser then refuses to turn any string into markup.
  "require-trusted-types-for 'script'",
  "trusted-types 'none'",
].join("; ");

/** A file of the dashboard, or its one page for any address that a browser opens. */
export async function serveDashboard({
  req: request,
  env,
}: Context<App>): Promise<Response | undefined> {
  const { method, path, url } = request;
  const extension = BUILT_FILE.exec(path)?.[1];
  const isPage =
    path === "/" || (request.header("accept")?.includes("text/html") && !NOT_A_PAGE.test(path));
  if (!["GET", "HEAD"].includes(method) || !(extension || isPage)) return undefined;

  const file = await env.ASSETS.fetch(new URL(extension ? path : "/index.html", url));
  if (!file.ok) return undefined;
  return new Response(file.body, {
    headers: {
      "content-type": String(TYPES[extension ?? "html"]),
      // A built file's name holds a hash of its content.
      "cache-control": extension ? "public, max-age=31536000, immutable" : "no-cache",
      "content-security-policy": POLICY,
      "cross-origin-opener-policy": "same-origin",
      "referrer-policy": "same-origin",
      "x-content-type-options": "nosniff",
    },
  });
}
