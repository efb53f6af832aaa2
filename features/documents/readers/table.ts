import { meter } from "./unreadable.ts";

/** Writes rows as comma-separated lines, the one form that every table is given in. */
export class Table {
  readonly #countCells = meter("cells");
  readonly #countCharacters = meter("characters");
  #lines: string[] = [];

  /** Empty rows and empty cells at the end of a row say nothing, and are left out. */
  add(row: (string | undefined)[]): void {
    const cells = Array.from(row.slice(0, row.findLastIndex((cell) => cell?.trim()) + 1), quoted);
    if (cells.length === 0) return;
    this.#countCells(cells.filter(Boolean).length);
    this.#countCharacters(cells.reduce((sum, cell) => sum + cell.length + 1, 0));
    this.#lines.push(cells.join(","));
  }

  /** The lines since the last call. The limits go on counting. */
  take(): string {
    const text = this.#lines.join("\n");
    this.#lines = [];
    return text;
  }
}

function quoted(cell: string = ""): string {
  const value = cell.trim();
  return /[",\n]/.test(value) ? `"${value.replaceAll('"', '""')}"` : value;
}
