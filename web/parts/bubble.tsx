import type { VNode } from "preact";
import type { Message } from "../api/types.ts";
import { Markdown } from "../components/markdown.tsx";
import { clock, dotted } from "../format.ts";

const STATES: Record<string, string> = {
  queued: "Sending",
  failed: "Not delivered",
  unknown: "May not have arrived",
  held: "Held back",
};

/** As in a messenger, one's own side is on the right: oneself, or the assistant among others. */
export function Bubble({ message, isOwnChat }: { message: Message; isOwnChat: boolean }): VNode {
  const { from, name, text, at, state } = message;
  const isOurs = isOwnChat === (from === "person");
  const author = from === "assistant" ? "Assistant" : isOwnChat ? "You" : name;
  return (
    <div class={isOurs ? "bubble ours" : "bubble"}>
      <div class="bubble-text" dir="auto">
        {from === "assistant" ? <Markdown text={text} /> : text}
      </div>
      <small class={state === "failed" ? "failed" : ""}>
        <bdi>{author}</bdi>
        {author && " · "}
        {dotted(clock(at), from === "human" && "by hand", STATES[state ?? ""])}
      </small>
    </div>
  );
}
