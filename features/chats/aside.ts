import { actionsOn } from "../../core/action/action.ts";
import { Nothing } from "../../core/action/inputs.ts";
import { Refusal } from "../../core/refusal.ts";
import type { ChatServices } from "./services.ts";

const action = actionsOn<ChatServices & { conversation: { question(): string } }>();

/** It takes no input, so only the asker's own words can reach their private chat. */
export const answerPrivately = action({
  name: "answer_privately",
  description: "Pass the request to the asker's private chat, where you know their private things.",
  input: Nothing,
  allowed: ({ audience }) => audience === "group",
  effect: () => "contained",
  idempotent: true,
  async run(_, { workspace, actor, id, conversation, hand }) {
    const question = conversation.question();
    if (!question) throw new Refusal("invalid", "They asked nothing in words of their own.");
    // However often a turn calls this, it is one question.
    const turn = id.replace(/(\.\d+){2}$/, "");
    await hand(await workspace.homes.takeAside(actor, turn, question));
  },
  say: () => "I'll answer that in private.",
  tool: true,
});
