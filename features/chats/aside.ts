import { actionsOn } from "../../core/action/action.ts";
import { Nothing } from "../../core/action/inputs.ts";
import type { ChatServices } from "./actions.ts";

const action = actionsOn<ChatServices & { conversation: { question(): string } }>();

/** It takes no input, so only the asker's own words can reach their private chat. */
export const answerPrivately = action({
  name: "answer_privately",
  description: "Pass the request to the asker's private chat, where you know their private things.",
  input: Nothing,
  allowed: ({ audience }) => audience === "group",
  effect: () => "contained",
  idempotent: true,
  async run(_, call) {
    const { workspace, actor, id, conversation } = call;
    await call.hand(
      await workspace.chats.takeAside(
        actor,
        id.replace(/(\.\d+){2}$/, ""),
        conversation.question(),
      ),
    );
  },
  say: () => "I'll answer that in private.",
  tool: true,
});
