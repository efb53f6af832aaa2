import { Hono } from "hono";
import { bodyLimit } from "hono/body-limit";
import { Refusal } from "../core/refusal.ts";
import { MAX_BODY_BYTES } from "../core/wire/host.ts";
import { api } from "./api.ts";
import { HOME_PAGE } from "./home-page.ts";
import { type App, respondToError } from "./http.ts";
import { ingress } from "./ingress.ts";
import { operator } from "./operator.ts";

const limitBody = bodyLimit({
  maxSize: MAX_BODY_BYTES,
  onError() {
    throw new Refusal("too_large", `A request may hold ${MAX_BODY_BYTES / 2 ** 20} MiB at most.`);
  },
});

export const app = new Hono<App>()
  .get("/health", (context) => context.json({ ok: true }))
  .get("/", (context) => context.html(HOME_PAGE))
  .use(limitBody)
  .route("/ingress", ingress)
  .route("/operator", operator)
  .route("/", api)
  .notFound((context) =>
    respondToError(new Refusal("not_found", "There is no such route."), context),
  )
  .onError(respondToError);
