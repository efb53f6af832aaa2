import { stripVTControlCharacters } from "node:util";
import { renderUnicodeCompact } from "uqr";

/** Keeps text from moving the cursor, reordering a line or otherwise commanding the terminal. */
export function printable(text: string): string {
  return stripVTControlCharacters(text).replace(
    /(?![\n\t])[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu,
    "",
  );
}

export function say(text: string): void {
  console.log(printable(text));
}

export function warn(text: string): void {
  console.error(printable(text));
}

export function messageOf(error: unknown): string {
  return printable(error instanceof Error ? error.message : String(error));
}

/** Sets both colours from the fixed part of the palette, so that no theme can invert the code. */
export function drawQr(text: string): string {
  return renderUnicodeCompact(text, { border: 3 })
    .split("\n")
    .map((row) => `\x1b[38;5;231;48;5;16m${row}\x1b[0m`)
    .join("\n");
}

export function hasTerminal(): boolean {
  return Boolean(process.stdin.isTTY && process.stdout.isTTY);
}
