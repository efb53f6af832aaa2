import type { Channel } from "../../core/channel.ts";
import { builtIn } from "../built-in.ts";

export const API = "api";

/** `/v1/chat/completions`. Each request brings its own conversation, and nobody reads between. */
export function api(): Channel {
  return builtIn({ name: API, title: "the API", traits: { showsSource: true } });
}
