import * as z from "zod";
import { text } from "../../core/action/inputs.ts";
import { SKILL_LIMITS } from "./limits.ts";

/** Only text is kept. Any other file is known by its path alone. */
export interface SkillFile {
  path: string;
  text?: string;
}

export interface Skill {
  name: string;
  description: string;
  instructions: string;
  files: SkillFile[];
}

export interface SkillView extends Pick<Skill, "name" | "description"> {
  reach: "person" | "agent" | "built-in";
}

/** "Weekly Report" is read as "weekly-report", which is how the format spells names. */
export const SkillName = z
  .string("It is missing.")
  .max(200)
  .overwrite((typed) => (typed.normalize("NFKC").toLowerCase().match(WORDS) ?? []).join("-"))
  .min(1, "It has no letter or digit.")
  .max(64, "It is longer than 64 characters.");

const WORDS = /[\p{L}\p{M}\p{N}]+/gu;

/** One line, so that it cannot pass for anything else in the system prompt. */
export const Description = text(SKILL_LIMITS.descriptionLength).overwrite((typed) =>
  typed.replace(/\s+/g, " "),
);
