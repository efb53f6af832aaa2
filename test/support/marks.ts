/**
 * A test's messages carry marks such as `m1`, and the model answers "Heard m1". So a test can say
 * exactly which messages a request held, whatever else the prompt contains.
 */
import {
  type ModelOptions,
  type ModelServer,
  type SeenRequest,
  startModel,
} from "../stand-ins/model.ts";
import { textOf } from "../stand-ins/model/rules.ts";

const MARK = /(?:Heard )?\bm\d+\b/g;

export function answerMark({ input }: SeenRequest) {
  return `Heard ${input.match(MARK)?.at(-1) ?? "nothing"}`;
}

export function startMarkModel(options: ModelOptions = {}) {
  return startModel({ script: answerMark, ...options });
}

/** The conversation in the model's latest request, such as `["m1", "Heard m1", "m2"]`. */
export function lastMarks({ requests }: ModelServer) {
  const spoken = requests.at(-1)!.body.messages.filter(({ role }) => role !== "system");
  return spoken.flatMap((message) => textOf(message).match(MARK) ?? []);
}

/** Keeps back the answer to the model's next request until `release` is called. */
export function holdNextAnswer(model: ModelServer) {
  const asked = Promise.withResolvers<SeenRequest>();
  const released = Promise.withResolvers<void>();
  model.script = async (request) => {
    model.script = answerMark;
    asked.resolve(request);
    await released.promise;
    return answerMark(request);
  };
  return { asked: asked.promise, release: released.resolve };
}

export function modelSeeds({ url, apiKey, model }: ModelServer) {
  return { OPENAI_BASE_URL: url, OPENAI_API_KEY: apiKey, ERRAND_MODEL: model };
}
