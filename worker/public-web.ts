import { WorkerEntrypoint } from "cloudflare:workers";

/**
 * What the `PUBLIC_WEB` binding reaches on Cloudflare, where `fetch` has no route to a private
 * address. The launcher binds that name to a network of public addresses instead.
 */
export class PublicWeb extends WorkerEntrypoint {
  override fetch(request: Request): Promise<Response> {
    return fetch(request, { redirect: "manual" });
  }
}
