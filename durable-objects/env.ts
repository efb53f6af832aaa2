import type { Config } from "../core/config.ts";

export interface Env extends Config {
  /** The dashboard's built files. */
  ASSETS: Fetcher;
  CHAT: DurableObjectNamespace;
  WORKSPACE: DurableObjectNamespace;
  TIMETABLE: DurableObjectNamespace;
  PASSWORDS: DurableObjectNamespace;
}
