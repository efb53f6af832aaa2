import type { ResetRequest } from "../../core/wire/operator.ts";
import { operate, runningInstallation } from "../api.ts";
import { say } from "../terminal/output.ts";

export async function resetPassword(email?: string): Promise<void> {
  const { address, secrets } = runningInstallation();
  const request: ResetRequest = { email };
  const { url } = await operate<{ url: string }>(address, secrets, "reset-password", request);
  say(`Open this link within an hour to choose a new password. It works once:\n\n  ${url}`);
}
