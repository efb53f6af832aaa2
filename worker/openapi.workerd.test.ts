import { env } from "cloudflare:workers";
import { expect, test } from "vitest";
import { app } from "./app.ts";

test("the document has every route of the API, and no other", async () => {
  const { paths } = await (await app.request("/api/openapi.json", {}, env)).json<any>();
  const described = Object.entries<object>(paths).flatMap(([path, methods]) =>
    Object.keys(methods).map((method) => `${method.toUpperCase()} ${path}`),
  );
  const served = app.routes
    .filter(({ method, path }) => method !== "ALL" && /^\/(api\/|v1\/|health)/.test(path))
    .map(({ method, path }) => `${method} ${path.replace(/:(\w+)/g, "{$1}")}`);
  expect(described.toSorted()).toEqual(served.toSorted());
});
