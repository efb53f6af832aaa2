import * as z from "zod";
import { actionsOn } from "../../core/action/action.ts";
import { required, Serial, text } from "../../core/action/inputs.ts";
import { type Actor, anyone } from "../../core/policy/actor.ts";
import { Refusal } from "../../core/refusal.ts";
import type { Remote } from "../../core/remote.ts";
import { bullets } from "../../core/reply/literal.ts";
import { stampOf } from "../../core/time/zone.ts";
import type { Readers } from "../chats/readers.ts";
import type { Memory } from "../memory/memory.ts";
import type { Match } from "./search-index.ts";

const SHOWN = 10;

/** Their results copy things that the next speaker may not see, or that may be deleted. */
export const RECALLING_TOOLS = ["search", "read_again", "read_file"];

export interface Hit extends Pick<Match, "score"> {
  at: number;
  from: string;
  text: string;
  isOutside?: boolean;
}

/** A chat's past, as far as one actor may see it. */
export interface Archive {
  search(actor: Actor, query: string): Hit[];
  /** The outside content in some entries, which was put away when its turn ended. */
  reread(actor: Actor, ids: number[]): string[];
}

const action = actionsOn<{
  archive: Archive;
  archiveOf(chat: string): Remote<Archive>;
  workspace: Remote<{ readers: Readers; memory: Memory }>;
}>();

export const searchActions = [
  action({
    name: "search",
    description: "Find old messages and saved facts that hold some words, in their own language.",
    input: z.strictObject({ query: text(300) }),
    allowed: anyone,
    effect: () => "read",
    idempotent: true,
    async run({ query }, call) {
      const { archive, workspace, actor, chosenBy } = call;
      const others = await workspace.readers.sourcesOf(actor);
      const elsewhere = await Promise.all(
        others.map(async ({ id, name }) => {
          if (!name) return call.archiveOf(id).search(actor, query);
          const found = await call.archiveOf(id).search({ ...actor, audience: "group" }, query);
          return found.map((it) => ({ ...it, from: `${it.from} in ${name}`, isOutside: true }));
        }),
      );
      const hits = [...archive.search(actor, query), ...elsewhere.flat()]
        .toSorted((one, other) => other.score - one.score || other.at - one.at)
        .slice(0, SHOWN);
      const isPartial = hits.length > 0 && hits.every(({ score }) => score < 1);
      const facts = chosenBy === "model" ? await workspace.memory.find(actor, query, SHOWN) : [];
      return {
        messages: hits
          .filter(({ score }) => isPartial || score >= 1)
          .map(({ at, score: _, ...hit }) => ({ at: stampOf(at, actor.person.timezone), ...hit })),
        isPartial: isPartial || undefined,
        facts: facts.map(({ seq, text: fact }) => `${seq}: ${fact}`),
      };
    },
    isOutside: ({ messages }) => messages.some(({ isOutside }) => isOutside),
    say({ messages, isPartial }) {
      if (messages.length === 0) return "I found no message with those words.";
      const lines = messages.map(
        ({ at, from, text: excerpt }) => `${at.replace(/ \S+$/, "")}, ${from}: ${excerpt}`,
      );
      return (isPartial ? "No message has all of that. The nearest:\n" : "") + bullets(lines);
    },
    tool: true,
    commands: [
      {
        name: "search",
        usage: "WORDS",
        help: "Find old messages",
        parse: (rest) => ({ query: required(rest, "/search plumber quote") }),
      },
    ],
  }),
  action({
    name: "read_again",
    description: "Read outside content that was put away.",
    input: z.strictObject({ ids: z.array(Serial).min(1).max(100) }),
    allowed: anyone,
    effect: () => "read",
    idempotent: true,
    run({ ids }, { archive, actor }) {
      const found = archive.reread(actor, ids);
      if (found.length === 0)
        throw new Refusal("not_found", "Nothing is put away under those ids.");
      return found.join("\n\n");
    },
    isOutside: () => true,
    tool: true,
  }),
];
