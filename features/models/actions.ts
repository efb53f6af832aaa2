import * as z from "zod";
import { actionsOn } from "../../core/action/action.ts";
import { PROVIDER_KINDS } from "../../core/model/types.ts";
import { adminsInPrivate } from "../../core/policy/actor.ts";
import type { Remote } from "../../core/remote.ts";
import type { Models } from "./models.ts";

const action = actionsOn<{ workspace: Remote<{ models: Models }> }>();

export const BaseUrl = z
  .url({ protocol: /^https?$/, error: "Give an address that starts with http:// or https://." })
  .max(500)
  .overwrite((url) => url.replace(/\/+$/, "").replace(/\/chat\/completions$/, ""))
  .default("https://api.openai.com/v1");

export const ModelName = z.string().trim().min(1).max(200);

export const ApiKey = z
  .string()
  .trim()
  .max(4000)
  .regex(/^[!-~]*$/, "A key holds no spaces or accented letters. Copy it again.");

export const modelActions = [
  action({
    name: "model_set",
    description: "Set the model, and the provider and key that it is reached with.",
    input: z.strictObject({
      model: ModelName,
      baseUrl: BaseUrl,
      apiKey: ApiKey.optional(),
      kind: z.enum(PROVIDER_KINDS).optional().describe("Whose quirks to expect, behind a gateway."),
    }),
    allowed: adminsInPrivate,
    effect: () => "consequential",
    idempotent: true,
    run: (setting, { workspace }) => workspace.models.set(setting),
    route: { method: "PUT", path: "/api/model" },
  }),
];
