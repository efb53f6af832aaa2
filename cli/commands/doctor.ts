import { Api } from "../api.ts";
import { say } from "../terminal/output.ts";

interface Check {
  name: string;
  ok: boolean;
  detail: string;
}

export async function doctor(): Promise<void> {
  const checks = await Api.ofRunningInstallation().list<Check>("/api/checks");
  for (const { name, ok, detail } of checks) say(`${ok ? "ok    " : "FAILED"}  ${name}: ${detail}`);
  const failed = checks.filter(({ ok }) => !ok).map(({ name }) => name);
  if (failed.length > 0) throw new Error(`\nNeeds attention: ${failed.join(", ")}.`);
}
