/** Turns a server's JSON Schema into the subset that every model provider takes. */
type Schema = Record<string, unknown>;

const MAX_DEPTH = 8;
/** References can multiply, so a schema's size in bytes bounds nothing. */
const MAX_NODES = 500;
const MAX_CHOICES = 100;
const MAX_DESCRIPTION_LENGTH = 400;
const TYPES = ["string", "number", "integer", "boolean", "array", "object"];
const HINTS = ["format", "default", "minimum", "maximum"];

/** A server's words on one line, without the characters that a reader cannot see. */
export function plainWords(words: unknown, maxLength: number): string {
  if (typeof words !== "string") return "";
  const seen = words.replace(/\s+/g, " ").replace(/[\p{Cc}\p{Cf}]/gu, "");
  return seen.trim().slice(0, maxLength).toWellFormed();
}

/** What it leaves out makes the schema looser, and the server still checks each call. */
export function safeSchema(root: unknown): Schema {
  let nodes = 0;

  function simplify(written: unknown, depth: number): Schema {
    if (++nodes > MAX_NODES || depth > MAX_DEPTH) return {};
    const { $ref, allOf, ...own } = objectOf(written);
    const bases = [...(typeof $ref === "string" ? [resolve(root, $ref)] : []), ...listOf(allOf)];
    const choices = listOf(own.anyOf ?? own.oneOf).filter((it) => objectOf(it).type !== "null");
    const below = (it: unknown): Schema => simplify(it, depth + 1);
    const [shared, options] = [bases.map(below), choices.map(below)];
    // Past the limit, only the top level still names its fields.
    const isSpent = depth > 0 && nodes + Object.keys(objectOf(own.properties)).length > MAX_NODES;
    const schema = ownKeywords(isSpent ? { ...own, properties: {} } : own, below);
    if (options.length < 2) return merged([...shared, ...options, schema]);
    // A choice may stand neither at the top nor beside properties, so its fields become optional.
    if (depth > 0 && !schema.properties) return { anyOf: options, ...described(own) };
    return merged([...shared, ...options.map(({ properties }) => ({ properties })), schema]);
  }

  const { properties = {}, required } = simplify(root, 0);
  return { type: "object", properties, ...(required ? { required } : {}) };
}

function ownKeywords(schema: Schema, below: (schema: unknown) => Schema): Schema {
  const values = "const" in schema ? [schema.const] : listOf(schema.enum);
  const isEnum = values.length > 0 && values.every((it) => typeof it === "string" && it !== "");
  const type = isEnum ? "string" : TYPES.find((it) => [schema.type].flat().includes(it));
  const fields = Object.entries(objectOf(schema.properties))
    .filter(([name]) => name.length <= 64)
    .slice(0, MAX_NODES);
  return {
    ...(type && { type }),
    ...described(schema, isEnum ? [] : values),
    ...(isEnum && values.length <= MAX_CHOICES && { enum: values }),
    ...(type === "array" && { items: below(schema.items) }),
    ...(fields.length > 0 && {
      properties: Object.fromEntries(fields.map(([name, field]) => [name, below(field)])),
    }),
    required: schema.required,
  };
}

/** What some provider would refuse as a keyword is said in words. */
function described(schema: Schema, values: unknown[] = []): Schema {
  const hints = [
    ...HINTS.flatMap((key) => (key in schema ? `${key} ${JSON.stringify(schema[key])}` : [])),
    ...(values.length > 0 ? [`one of ${JSON.stringify(values)}`] : []),
  ];
  const said = plainWords(schema.description, MAX_DESCRIPTION_LENGTH);
  const description = `${said} ${hints.length > 0 ? `(${plainWords(hints.join(", "), 200)})` : ""}`;
  return description.trim() ? { description: description.trim() } : {};
}

function merged(schemas: Schema[]): Schema {
  const { properties: _, required: _required, ...rest } = Object.assign({}, ...schemas) as Schema;
  const fields = schemas.flatMap(({ properties }) => Object.entries(objectOf(properties)));
  if (fields.length === 0) return rest;
  const properties = Object.fromEntries(fields);
  const named = new Set(schemas.flatMap(({ required }) => listOf(required)));
  const required = Object.keys(properties).filter((name) => named.has(name));
  return { ...rest, type: "object", properties, ...(required.length > 0 && { required }) };
}

/** Only references into the same schema are followed. */
function resolve(root: unknown, reference: string): unknown {
  const [start, ...path] = reference.split("/");
  if (start !== "#") return {};
  const keys = path.map((key) => key.replaceAll("~1", "/").replaceAll("~0", "~"));
  return keys.reduce((at, key) => (at as Schema | null | undefined)?.[key], root);
}

function objectOf(value: unknown): Schema {
  return typeof value === "object" && value && !Array.isArray(value) ? (value as Schema) : {};
}

function listOf(value: unknown): unknown[] {
  return Array.isArray(value) ? value.slice(0, MAX_NODES) : [];
}
