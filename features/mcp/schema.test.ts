import * as fc from "fast-check";
import { expect, test } from "vitest";
import { safeSchema } from "./schema.ts";

test("references and choices are spelled out, and other keywords become words", () => {
  const schema = {
    $defs: { State: { enum: ["open", "done"] } },
    properties: {
      state: {
        anyOf: [{ $ref: "#/$defs/State" }, { type: "null" }],
        description: "Its\u200b state",
      },
      size: { type: ["integer", "null"], enum: [1, 2], default: 1 },
      tags: { type: "array", uniqueItems: true },
      id: { oneOf: [{ type: "string" }, { type: "number" }] },
    },
    allOf: [{ properties: { kind: { const: "bug" } }, required: ["kind"] }],
    oneOf: [{ properties: { team: { type: "string" } }, required: ["team"] }, { required: ["id"] }],
    required: ["state", "absent"],
  };
  expect(safeSchema(schema)).toEqual({
    type: "object",
    properties: {
      kind: { type: "string", enum: ["bug"] },
      team: { type: "string" },
      state: { type: "string", enum: ["open", "done"], description: "Its state" },
      size: { type: "integer", description: "(default 1, one of [1,2])" },
      tags: { type: "array", items: {} },
      id: { anyOf: [{ type: "string" }, { type: "number" }] },
    },
    required: ["kind", "state"],
  });
});

test("a schema that refers to itself many times stays small", () => {
  const fields = Array.from({ length: 30 }, (_, at) => [`field${at}`, { $ref: "#" }]);
  const schema = safeSchema({ properties: Object.fromEntries(fields) });
  expect(JSON.stringify(schema).length).toBeLessThan(20_000);
  expect(Object.keys(schema.properties as object)).toHaveLength(30);
});

test("whatever a server sends becomes an object schema of plain keywords", async () => {
  const keywords = "type properties required items anyOf oneOf allOf enum const $ref not a";
  const anything = fc.anything({
    key: fc.constantFrom(...keywords.split(" ")),
    values: [fc.constantFrom("array", "object", "a", "#", "#/items", "#/constructor", null, 1)],
    maxDepth: 5,
  });
  const check = ({ type, properties = {}, required = [], items, anyOf = [], ...rest }: any) => {
    expect(["enum", "description"]).toEqual(expect.arrayContaining(Object.keys(rest)));
    expect(Object.keys(properties)).toEqual(expect.arrayContaining(required));
    if (type === "array") check(items);
    [...Object.values(properties), ...anyOf].forEach(check);
  };
  const property = fc.property(anything, (written) => {
    const schema = safeSchema(written);
    expect(schema).toMatchObject({ type: "object", properties: {} });
    check(schema);
  });
  await fc.assert(property, { seed: 5, numRuns: 300 });
});
