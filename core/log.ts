/** Ids, counts and codes. Never a secret, an address or anything that someone wrote. */
export type LogFields = Record<string, string | number | boolean | undefined>;

/** Writes one line of JSON. */
export function log(level: "info" | "warn" | "error", event: string, fields?: LogFields): void {
  console.log(JSON.stringify({ level, event, ...fields }));
}

/** Says what failed and where. An error's message is left out, since it may quote its input. */
export function faultOf(error: unknown): LogFields {
  if (!(error instanceof Error)) return { error: typeof error };
  const code = "code" in error ? String(error.code) : undefined;
  const frames = error.stack?.slice(error.stack.indexOf(error.message) + error.message.length);
  return { error: error.name, code, at: frames?.match(/^\s+at (.+)$/m)?.[1] };
}
