/** What Google's APIs have in common: errors, scopes and pages. */
import type { Context } from "hono";
import * as z from "zod";
import type { User } from "./user.ts";

export type Api = { Variables: { user: User; scopes: string[] } };

export class ApiError extends Error {
  constructor(
    readonly status: number,
    message: string,
    readonly reason = "badRequest",
  ) {
    super(message);
  }

  get response() {
    const { status: code, message, reason } = this;
    return Response.json({ error: { code, message, errors: [{ reason }] } }, { status: code });
  }
}

export function must(isTrue: unknown, problem: string): asserts isTrue {
  if (!isTrue) throw new ApiError(400, problem);
}

export function found<Thing>(thing: Thing | undefined): Thing {
  if (thing === undefined) throw new ApiError(404, "Not Found", "notFound");
  return thing;
}

/** The user, if their token has one of these scopes. */
export function allowing({ var: { user, scopes } }: Context<Api>, ...anyOf: string[]) {
  if (anyOf.some((name) => scopes.includes(`https://www.googleapis.com/auth/${name}`))) return user;
  throw new ApiError(403, "Insufficient authentication scopes", "insufficientPermissions");
}

export async function bodyOf<Body>({ req }: Context<Api>, schema: z.ZodType<Body>) {
  must(req.header("content-type") === "application/json", "The body must be JSON");
  const { data, error } = schema.safeParse(await req.json());
  must(!error, error ? z.prettifyError(error) : "");
  return data as Body;
}

/** Google may give fewer items than were asked for, so this always does. */
export function pageOf<Item>({ req, var: { user } }: Context<Api>, all: Item[], field: string) {
  const asked = Number(req.query("maxResults") ?? req.query("pageSize") ?? 100);
  const start = Number(req.query("pageToken") ?? 0);
  const end = start + Math.min(asked, user.pageSize);
  const items = all.slice(start, end);
  return {
    [field]: items.length > 0 ? items : undefined,
    nextPageToken: end < all.length ? String(end) : undefined,
  };
}

let lastId = 0;
export const nextId = () => (0x18c0000 + ++lastId).toString(16);
