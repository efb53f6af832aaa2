import { expect, test } from "vitest";
import { api } from "../../channels/api/index.ts";
import type { Route } from "../channel.ts";
import { compose } from "./compose.ts";
import { literal } from "./literal.ts";

test("/v1 gets the model's Markdown as written, and the runtime's words without escapes", () => {
  const words = "Use `a_b` and \\(x\\).";
  const markdown = `${words}\n\n${literal("Remembered: ana_b@example.com & co\nsecond line")}`;
  const route = { secrets: [], isMasked: false } as unknown as Route;
  const [message] = compose(api(), route, markdown, { written: words.length }, () => false);
  expect(message?.text).toBe(`${words}\n\nRemembered: ana_b@example.com & co\nsecond line`);
});
