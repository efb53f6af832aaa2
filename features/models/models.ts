import { RpcTarget } from "cloudflare:workers";
import { eq } from "drizzle-orm";
import { newId } from "../../core/ids.ts";
import type { ModelTarget, ProviderKind } from "../../core/model/types.ts";
import type { Settings } from "../settings/settings.ts";
import { providers, workspaces } from "../settings/tables.ts";

export interface ModelSetting {
  baseUrl: string;
  apiKey?: string;
  model: string;
  kind?: ProviderKind;
}

/** Which model answers, and where. */
export class Models extends RpcTarget {
  constructor(private readonly settings: Settings) {
    super();
  }

  target(): ModelTarget | undefined {
    const { workspace, providers: all } = this.settings.current;
    const [choice] = workspace.models;
    const provider = all.find(({ id }) => id === choice?.provider);
    if (!choice || !provider) return undefined;
    const apiKey = this.settings.secretOf(provider.id) ?? "";
    return { ...choice, baseUrl: provider.baseUrl, kind: provider.kind ?? undefined, apiKey };
  }

  async set({ baseUrl, apiKey, model, kind }: ModelSetting): Promise<void> {
    const { workspace } = this.settings;
    const id = newId();
    const sealed = apiKey ? await this.settings.seal(id, apiKey) : null;
    await this.settings.change((postgres) => [
      postgres.delete(providers).where(eq(providers.workspace, workspace)),
      postgres.insert(providers).values({ workspace, id, baseUrl, kind, sealed }),
      postgres
        .update(workspaces)
        .set({ models: [{ provider: id, model }] })
        .where(eq(workspaces.id, workspace)),
    ]);
  }
}
