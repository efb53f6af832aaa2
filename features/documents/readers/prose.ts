import type { Attributes, Visitor } from "./archive.ts";

/** Collects paragraphs and tables, which Word and PowerPoint name alike. */
export class Prose implements Visitor {
  /** The lines of the part, and then of each table cell that is open. */
  readonly #lines: string[][] = [[]];
  readonly #rows: string[][] = [];
  /** A text box puts paragraphs inside a paragraph. */
  readonly #paragraphs: string[][] = [];
  readonly #count: (characters: number) => void;

  constructor(countCharacters: (characters: number) => void) {
    this.#count = countCharacters;
  }

  open(name: string, attributes: Attributes, parent: string | undefined): void {
    if (name === "p") this.#paragraphs.push([]);
    else if (name === "tr") this.#rows.push([]);
    else if (name === "tc") this.#lines.push([]);
    else if (name === "br" || name === "cr") this.write("\n");
    else if (name === "tab" && parent === "r") this.write("\t");
    else if (name === "noBreakHyphen") this.write("-");
    else if (name === "gridSpan") {
      // Word leaves out the cells that a wide one covers. It allows 63 columns.
      const covered = Math.min(Number(attributes["w:val"]), 63) - 1;
      for (let cell = 0; cell < covered; cell++) this.#addCell("");
    }
  }

  text(text: string, parent: string | undefined): void {
    if (parent === "t") this.write(text);
  }

  close(name: string): void {
    if (name === "p") this.#addLine(this.#paragraphs.pop()?.join("").trimEnd());
    else if (name === "tc") this.#addCell(this.#lines.pop()?.join(" ") ?? "");
    else if (name === "tr") this.#addLine(`| ${this.#rows.pop()?.join(" | ")} |`);
  }

  write(text: string): void {
    this.#count(text.length);
    this.#paragraphs.at(-1)?.push(text);
  }

  toString(): string {
    return this.#lines.flat().join("\n");
  }

  #addLine(line: string | undefined): void {
    if (!line) return;
    this.#count(1);
    this.#lines.at(-1)?.push(line);
  }

  #addCell(text: string): void {
    this.#count(3);
    this.#rows.at(-1)?.push(text.replaceAll("\n", " ").replaceAll("|", "\\|"));
  }
}
