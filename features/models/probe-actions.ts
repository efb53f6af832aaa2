import * as z from "zod";
import { actionsOn } from "../../core/action/action.ts";
import { adminsInPrivate } from "../../core/policy/actor.ts";
import type { Remote } from "../../core/remote.ts";
import { ApiKey, BaseUrl, ModelName } from "./actions.ts";
import type { Probe } from "./probe.ts";

const action = actionsOn<{ workspace: Remote<{ probe: Probe }> }>();

export const probeActions = [
  action({
    name: "provider_test",
    description:
      "List a provider's models, or try one with a tiny call that counts against the budget. " +
      "Nothing is saved.",
    input: z.strictObject({
      provider: z.string().max(100).optional().describe("A saved one's id, in place of baseUrl."),
      // With the usual default, a key for another provider could go to OpenAI.
      baseUrl: BaseUrl.unwrap().optional(),
      apiKey: ApiKey.optional(),
      model: ModelName.optional(),
    }),
    allowed: adminsInPrivate,
    effect: () => "contained",
    idempotent: false,
    run: (trial, { workspace, actor }) => workspace.probe.run(actor.person.id, trial),
    route: { method: "POST", path: "/api/providers/test" },
  }),
];
