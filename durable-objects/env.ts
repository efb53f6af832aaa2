import type { Config } from "../core/config.ts";

export interface Env extends Config {
  CHAT: DurableObjectNamespace;
  WORKSPACE: DurableObjectNamespace;
  TIMETABLE: DurableObjectNamespace;
  PASSWORDS: DurableObjectNamespace;
}
