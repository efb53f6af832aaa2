import { RpcTarget } from "cloudflare:workers";
import { eq } from "drizzle-orm";
import { ASSISTANT } from "../chats/access.ts";
import type { People } from "../people/people.ts";
import type { Settings } from "../settings/settings.ts";
import { agents, workspaces } from "../settings/tables.ts";

export interface ProfileValues {
  name: string;
  timezone: string;
  dailyTokens: number;
  assistantName: string;
  instructions: string;
}

export interface ProfileView extends ProfileValues {
  workspace: string;
  model: string | null;
}

/** The workspace's own settings, and its personal assistant's. */
export class Profile extends RpcTarget {
  constructor(
    private readonly settings: Settings,
    private readonly people: People,
  ) {
    super();
  }

  async create(values: Partial<ProfileValues> & { timezone: string }): Promise<void> {
    const { workspace } = this.settings;
    const { name = "Errand", timezone, dailyTokens = 5_000_000 } = values;
    const assistant = { name: values.assistantName ?? "Pip", instructions: "" };
    this.people.addOwner();
    await this.settings.change((postgres) => [
      postgres.insert(workspaces).values({ id: workspace, name, timezone, dailyTokens }),
      postgres.insert(agents).values({ workspace, id: ASSISTANT, ...assistant }),
    ]);
  }

  view(): ProfileView {
    const { workspace, agents: all } = this.settings.current;
    const { id, name, timezone, dailyTokens, models } = workspace;
    const { name: assistantName = "", instructions = "" } =
      all.find((it) => it.id === ASSISTANT) ?? {};
    const model = models[0]?.model ?? null;
    return { workspace: id, name, timezone, dailyTokens, assistantName, instructions, model };
  }

  async update(changes: Partial<ProfileValues>): Promise<ProfileView> {
    const { settings } = this;
    await settings.change((postgres) => {
      const { workspace, name, timezone, dailyTokens, ...assistant } = {
        ...this.view(),
        ...changes,
      };
      return [
        postgres
          .update(workspaces)
          .set({ name, timezone, dailyTokens })
          .where(eq(workspaces.id, workspace)),
        postgres
          .update(agents)
          .set({ name: assistant.assistantName, instructions: assistant.instructions })
          .where(settings.row(agents, ASSISTANT)),
      ];
    });
    return this.view();
  }
}
