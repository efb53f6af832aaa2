import * as z from "zod";
import { actionsOn } from "../../core/action/action.ts";
import { text } from "../../core/action/inputs.ts";
import { anyone } from "../../core/policy/actor.ts";
import { Refusal } from "../../core/refusal.ts";
import type { Remote } from "../../core/remote.ts";
import { bullets, literal } from "../../core/reply/literal.ts";
import { itemsIn } from "../../core/text/words.ts";
import type { Lists } from "./lists.ts";

const action = actionsOn<{ workspace: Remote<{ lists: Lists }> }>();

const Items = z.array(text(300)).max(200).optional();
const EXAMPLE = "/list shopping add milk, eggs";

export const listActions = [
  action({
    name: "list",
    description:
      "Read or change one of this chat's lists, such as shopping. Without a name, name them.",
    input: z.strictObject({
      name: text(60).optional(),
      add: Items,
      remove: Items,
      clear: z.boolean().optional(),
    }),
    allowed: anyone,
    effect: ({ add, remove, clear }) =>
      clear ? "lasting" : add?.length || remove?.length ? "contained" : "read",
    idempotent: true,
    async run({ name, ...change }, { workspace, actor }) {
      if (name) return workspace.lists.change(actor, name, change);
      if (change.add ?? change.remove ?? change.clear)
        throw new Refusal("invalid", `Name the list: ${EXAMPLE}`);
      return { lists: await workspace.lists.names(actor) };
    },
    say(result) {
      if ("lists" in result) {
        const lines = result.lists.map(({ name, items }) => `${name} (${items})`);
        return lines.length > 0 ? bullets(lines) : `This chat has no lists. Start one: ${EXAMPLE}`;
      }
      const { name, items, absent } = result;
      const list =
        items.length > 0 ? `**${literal(name)}**\n${bullets(items)}` : literal(`${name} is empty.`);
      return absent.length > 0 ? `${list}\n\n${literal(`Not on it: ${absent.join(", ")}`)}` : list;
    },
    tool: true,
    commands: [
      {
        name: "list",
        usage: "NAME [add|remove|clear] ITEMS",
        help: "Show or change a list",
        parse(rest) {
          const found = /(?:^|\s)(add|remove|done|clear)(?:[\s:]|$)/i.exec(rest);
          const name = (found ? rest.slice(0, found.index) : rest).trim() || undefined;
          const verb = found?.[1]?.toLowerCase();
          if (!found || verb === "clear") return { name, clear: found ? true : undefined };
          const items = itemsIn(rest.slice(found.index + found[0].length));
          return verb === "add" ? { name, add: items } : { name, remove: items };
        },
      },
      { name: "lists" },
    ],
  }),
];
