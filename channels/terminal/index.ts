import type { Channel } from "../../core/channel.ts";
import { builtIn } from "../built-in.ts";
import { dialect } from "./dialect.ts";

export const TERMINAL = "terminal";

/** `errand chat`. */
export function terminal(): Channel {
  return builtIn({ name: TERMINAL, title: "the terminal", dialect });
}
