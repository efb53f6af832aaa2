/** The audio and image endpoints that sit beside Chat Completions. Each call is one attempt. */
import { fetchBytes } from "../fetch-bytes.ts";
import { isRefusal } from "../refusal.ts";
import { MINUTE, SECOND } from "../time/wait.ts";
import { scrubbed } from "./complete.ts";
import { failureOf } from "./failures.ts";
import { type Fields, listOf, parseFields } from "./json.ts";
import { endpointOf } from "./send.ts";
import type { ModelFailure, ModelTarget } from "./types.ts";

export const DRAWING_MS = 3 * MINUTE;
const TRANSCRIBING_MS = 55 * SECOND;
const SPEAKING_MS = 45 * SECOND;
/** An image of 8 MB, as base64. */
const MAX_ANSWER_BYTES = 11 * 2 ** 20;

export type MediaResult<Value> = { value: Value } | { failure: ModelFailure };

/** Providers judge the format by the file's name, so `extension` must be true to the bytes. */
export async function transcribe(
  target: ModelTarget,
  audio: Uint8Array,
  extension: string,
  signal: AbortSignal,
): Promise<MediaResult<string>> {
  const form = new FormData();
  form.set("model", target.model);
  form.set("file", new Blob([audio as Uint8Array<ArrayBuffer>]), `audio.${extension}`);
  const answer = await post(target, "audio/transcriptions", form, TRANSCRIBING_MS, signal);
  if ("failure" in answer) return answer;
  const { text } = jsonOf(answer.value) ?? {};
  return typeof text === "string" ? { value: text.trim().toWellFormed() } : lacking("a text");
}

/** Asks for Ogg/Opus, which a provider is free to ignore. */
export function speak(
  target: ModelTarget,
  input: string,
  voice: string,
  signal: AbortSignal,
): Promise<MediaResult<Uint8Array>> {
  const body = { model: target.model, input, voice, response_format: "opus" };
  return post(target, "audio/speech", body, SPEAKING_MS, signal);
}

export async function draw(
  target: ModelTarget,
  prompt: string,
  signal: AbortSignal,
): Promise<MediaResult<Uint8Array>> {
  const { model } = target;
  // OpenAI's newer models always answer in base64, and refuse to be asked for it.
  const format = !model.includes("gpt-image") && { response_format: "b64_json" };
  const body = { model, prompt, n: 1, ...format };
  const answer = await post(target, "images/generations", body, DRAWING_MS, signal);
  if ("failure" in answer) return answer;
  const image = listOf(jsonOf(answer.value)?.data)[0]?.b64_json;
  const isBase64 = typeof image === "string" && !/[^A-Za-z\d+/=]/.test(image);
  return isBase64 ? { value: Uint8Array.fromBase64(image) } : lacking("an image in base64");
}

async function post(
  target: ModelTarget,
  path: string,
  payload: FormData | object,
  timeoutMs: number,
  signal: AbortSignal,
): Promise<MediaResult<Uint8Array>> {
  const { baseUrl, apiKey } = target;
  const isForm = payload instanceof FormData;
  const headers = {
    "user-agent": "errand",
    ...(apiKey && { authorization: `Bearer ${apiKey}` }),
    ...(!isForm && { "content-type": "application/json" }),
  };
  const init = { method: "POST", headers, body: isForm ? payload : JSON.stringify(payload) };
  try {
    const bounds = { timeoutMs, maxBytes: MAX_ANSWER_BYTES, signal };
    const { status, bytes } = await fetchBytes(endpointOf(new URL(baseUrl), path), init, bounds);
    if (status === 200) return { value: bytes };
    const report = jsonOf(bytes);
    return { failure: scrubbed(failureOf(status, report?.error ?? report), apiKey) };
  } catch (error) {
    if (!isRefusal(error)) throw error;
    return { failure: { kind: "timeout", detail: error.message, mayHaveCost: true } };
  }
}

function jsonOf(bytes: Uint8Array): Fields | undefined {
  return parseFields(new TextDecoder().decode(bytes));
}

function lacking(what: string): { failure: ModelFailure } {
  return { failure: { kind: "rejected", detail: `The answer lacks ${what}.`, mayHaveCost: true } };
}
