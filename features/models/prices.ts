import { kindOf } from "../../core/model/complete.ts";
import type { ModelTarget, ProviderKind, Usage } from "../../core/model/types.ts";
import type { ModelChoice } from "../settings/tables.ts";

/** The price list's names for the providers that it can be trusted about. */
const LISTED: Partial<Record<ProviderKind, string>> = {
  openai: "openai",
  anthropic: "anthropic",
  gemini: "google",
  groq: "groq",
  openrouter: "openrouter",
  deepseek: "deepseek",
};

export type Priced = Pick<ModelTarget, "baseUrl" | "kind" | "model"> & Pick<ModelChoice, "price">;

/** Gives dollars for a usage, which is nothing where the price is unknown. */
export type Tariff = (usage: Usage) => number;

/** The owner's own price comes first. The list ships with Errand, and is never downloaded. */
export async function tariffOf(model: Priced): Promise<Tariff> {
  const { price } = model;
  if (price) {
    return ({ input, cached, output }) =>
      ((input - cached) * price.input +
        cached * (price.cached ?? price.input) +
        output * price.output) /
      1e6;
  }
  const providerId = LISTED[kindOf(model)];
  if (!providerId) return () => 0;
  const { calcPrice } = await import("@pydantic/genai-prices");
  return ({ input, cached, output }) => {
    const usage = {
      input_tokens: input,
      cache_read_tokens: Math.min(cached, input),
      output_tokens: output,
    };
    return calcPrice(usage, model.model, { providerId })?.total_price ?? 0;
  };
}
