import { expect, test } from "vitest";
import { plainDialect } from "./dialect.ts";
import { renderParts } from "./markdown.ts";

test("finds graphemes with the Workers runtime's own Unicode data", () => {
  const parts = renderParts("**🇧🇷👍🏽🇯🇵**", plainDialect, 6);
  expect(parts.map((part) => part.text)).toEqual(["🇧🇷", "👍🏽", "🇯🇵"]);
});
