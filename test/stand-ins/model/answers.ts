import type { ProviderKind, Usage } from "../../../core/model/types.ts";
import { REASONING, REASONING_DETAILS, SIGNATURE } from "./rules.ts";

export interface Answer {
  text?: string;
  /** Arguments given as a string are sent as they are, so they can be malformed. */
  calls?: { name: string; arguments?: object | string; id?: string }[];
  /** By default a token for every four characters. `null` reports none. */
  usage?: (Omit<Usage, "cached"> & { cached?: number }) | null;
  finishReason?: string;
  /** After the text, falls silent, drops the connection, or ends the body with no finish. */
  interrupt?: "stall" | "cut" | "end";
}

type Json = Record<string, unknown>;

/** Reasoning as each provider streams it ahead of an answer. */
const REASONING_DELTAS: Partial<Record<ProviderKind, Json[]>> = {
  deepseek: halves(REASONING).map((half) => ({ content: null, reasoning_content: half })),
  groq: [{ content: "<thi" }, { content: `nk>${REASONING}</th` }, { content: "ink>\n\n" }],
  ollama: [{ content: "", reasoning: REASONING }],
  openrouter: [
    ...halves(REASONING).map((text) => ({
      reasoning: text,
      reasoning_details: [{ type: "reasoning.text", text, signature: "", index: 0 }],
    })),
    { reasoning_details: [{ type: "reasoning.text", signature: SIGNATURE, index: 0 }] },
  ],
};

const REASONING_FIELDS: Partial<Record<ProviderKind, Json>> = {
  deepseek: { reasoning_content: REASONING },
  ollama: { reasoning: REASONING },
  openrouter: { reasoning: REASONING, reasoning_details: REASONING_DETAILS },
};

function halves(text: string): string[] {
  const middle = Math.ceil(text.length / 2);
  return [text.slice(0, middle), text.slice(middle)];
}

interface WireCall extends Json {
  function: { name: string; arguments: string };
}

function callsOf(provider: ProviderKind, { calls = [] }: Answer): WireCall[] {
  return calls.map(({ name, arguments: input = {}, id }, index) => ({
    id: id ?? (provider === "gemini" ? "" : `call_${crypto.randomUUID().slice(0, 8)}`),
    type: "function",
    function: { name, arguments: typeof input === "string" ? input : JSON.stringify(input) },
    ...(provider === "gemini" &&
      index === 0 && { extra_content: { google: { thought_signature: SIGNATURE } } }),
  }));
}

export function finishReasonOf(provider: ProviderKind, answer: Answer): string {
  const hasCalls = Boolean(answer.calls?.length);
  return answer.finishReason ?? (hasCalls && provider !== "gemini" ? "tool_calls" : "stop");
}

export function wholeMessage(provider: ProviderKind, answer: Answer): Json {
  const calls = callsOf(provider, answer);
  return {
    role: "assistant",
    content: answer.text ?? null,
    ...(calls.length > 0 && { tool_calls: calls }),
    ...REASONING_FIELDS[provider],
  };
}

export function deltasOf(provider: ProviderKind, answer: Answer): Json[] {
  const callDeltas = callsOf(provider, answer).flatMap((call, index): Json[] => {
    if (provider === "gemini") return [call];
    // Ollama sends each call whole, and has numbered them all zero.
    if (provider === "ollama") return [{ ...call, index: 0 }];
    return [
      { ...call, index, function: { name: call.function.name, arguments: "" } },
      ...halves(call.function.arguments).map((half) => ({ index, function: { arguments: half } })),
    ];
  });
  return [
    { role: "assistant", content: "" },
    ...(REASONING_DELTAS[provider] ?? []),
    ...(answer.text ? halves(answer.text).map((content) => ({ content })) : []),
    ...callDeltas.map((call) => ({ tool_calls: [call] })),
  ];
}

export function usageOf(provider: ProviderKind, answer: Answer, tokens: number): Json | undefined {
  if (answer.usage === null) return undefined;
  const written = (answer.text ?? "").length + JSON.stringify(answer.calls ?? "").length;
  const usage: Answer["usage"] = answer.usage ?? { input: tokens, output: Math.ceil(written / 4) };
  const { input, output, cached = 0 } = usage;
  return {
    prompt_tokens: input,
    // Gemini counts its thinking in the total alone.
    completion_tokens: provider === "gemini" ? Math.ceil(output / 2) : output,
    total_tokens: input + output,
    ...(provider === "deepseek"
      ? { prompt_cache_hit_tokens: cached, prompt_cache_miss_tokens: input - cached }
      : { prompt_tokens_details: { cached_tokens: cached } }),
  };
}
