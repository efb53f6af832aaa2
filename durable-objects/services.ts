import type { Config } from "../core/config.ts";
import type { Env } from "./env.ts";
import { timetableAt, workspaceAt, type WorkspaceStub } from "./stubs.ts";

/** What an action can use wherever it runs. */
export interface WorkspaceServices {
  config: Config;
  workspace: WorkspaceStub;
  openWorkspace(id: string): Promise<WorkspaceStub>;
}

export function workspaceServices(env: Env, workspace: string): WorkspaceServices {
  return {
    config: env,
    workspace: workspaceAt(env, workspace),
    async openWorkspace(id) {
      await timetableAt(env).register(id);
      return workspaceAt(env, id);
    },
  };
}
