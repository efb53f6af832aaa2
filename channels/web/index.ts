import type { Channel } from "../../core/channel.ts";
import { builtIn } from "../built-in.ts";

export const WEB = "web";

/** The dashboard's own chat. */
export function web(): Channel {
  return builtIn({ name: WEB, title: "the dashboard", traits: { drafts: true } });
}
