import type { Archive } from "./archive.ts";
import { meter } from "./unreadable.ts";

interface Level {
  start: number;
  format?: string;
  /** Such as `%1.%2.`, where each number is a level's count. */
  pattern?: string;
}

interface List {
  levels: Level[];
  counts: (number | undefined)[];
}

const DEEPEST = 8;
const ROMAN = [
  ["", "x", "xx", "xxx", "xl", "l", "lx", "lxx", "lxxx", "xc"],
  ["", "i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix"],
] as const;

export const depthOf = (value: string | undefined): number =>
  Math.max(0, Math.min(Number(value) || 0, DEEPEST));

/** Word stores no list numbers, only how to count, and people cite "clause 4.2". */
export class Numbering {
  readonly #lists = new Map<string | undefined, List>();
  readonly #restarts = new Map<string | undefined, (number | undefined)[]>();

  async load(archive: Archive, path: string): Promise<void> {
    const kinds = new Map<string | undefined, List>();
    const countDefinitions = meter("cells");
    let levels: Level[] = [];
    let level: Level = { start: 1 };
    let id: string | undefined;
    let depth = 0;
    await archive.visit(path, {
      open: (name, attributes, parent) => {
        const value = attributes["w:val"];
        if (["abstractNum", "lvl", "num"].includes(name)) countDefinitions(1);
        if (name === "lvl" || name === "lvlOverride") depth = depthOf(attributes["w:ilvl"]);
        if (name === "abstractNum") {
          kinds.set(attributes["w:abstractNumId"], { levels: (levels = []), counts: [] });
        } else if (name === "lvl") {
          level = { start: 1 };
          if (parent === "abstractNum") levels[depth] = level;
        } else if (name === "start") level.start = Number(value);
        else if (name === "numFmt") level.format = value;
        else if (name === "lvlText") level.pattern = value?.slice(0, 100);
        else if (name === "num") id = attributes["w:numId"];
        else if (name === "abstractNumId") {
          const list = kinds.get(value);
          if (list) this.#lists.set(id, list);
        } else if (name === "startOverride") {
          const starts = this.#restarts.get(id) ?? [];
          starts[depth] = Number(value);
          this.#restarts.set(id, starts);
        }
      },
    });
  }

  /** Counts an item of a list, and gives what stands before it. */
  next(id: string | undefined, depth: number): string {
    const list = this.#lists.get(id);
    const level = list?.levels[depth];
    if (!list || !level?.pattern) return "";
    const indent = "  ".repeat(depth);
    if (level.format === "bullet") return `${indent}- `;
    const starts = this.#restarts.get(id) ?? [];
    list.counts[depth] = starts[depth] ?? (list.counts[depth] ?? level.start - 1) + 1;
    list.counts.length = depth + 1;
    starts[depth] = undefined;
    const label = level.pattern.replace(/%(\d)/g, (_, digit: string) => {
      const cited = list.levels[Number(digit) - 1];
      return spell(list.counts[Number(digit) - 1] ?? cited?.start ?? 1, cited?.format);
    });
    return `${indent}${label} `;
  }
}

function spell(count: number, format: string = ""): string {
  if (format === "none") return "";
  let text = String(count);
  if (format.endsWith("Letter") && count <= 26) text = (count + 9).toString(36);
  if (format.endsWith("Roman") && count < 100) {
    text = `${ROMAN[0][Math.floor(count / 10)]}${ROMAN[1][count % 10]}`;
  }
  return format.startsWith("upper") ? text.toUpperCase() : text;
}
