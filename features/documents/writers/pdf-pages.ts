import PDFDocument from "pdfkit";
import type { Line } from "../type/paragraph.ts";
import { COLOURS } from "./blocks.ts";

export type Align = "left" | "center" | "right";

export const MARGIN = 56;
export const LEADING = 1.5;
const BASELINE = 1.1;
const SLANT_DEGREES = 10;

/** A PDF that is written from top to bottom. Lengths are in points. */
export class Pages {
  readonly pdf: PDFKit.PDFDocument;
  y = MARGIN;
  /** Space that is owed before the next thing, unless that starts a page. */
  gap = 0;
  #isFull = false;

  constructor(title: string | undefined, isLandscape: boolean) {
    this.pdf = new PDFDocument({
      size: "A4",
      layout: isLandscape ? "landscape" : "portrait",
      margin: 0,
      font: "",
      bufferPages: true,
      info: { Creator: "Errand", ...(title && { Title: title }) },
    });
  }

  get width(): number {
    return this.pdf.page.width - 2 * MARGIN;
  }

  get height(): number {
    return this.pdf.page.height - 2 * MARGIN;
  }

  get room(): number {
    return this.#isFull ? 0 : MARGIN + this.height - this.y;
  }

  /** Makes room for this much, and says whether that took a new page. */
  need(height: number): boolean {
    const gap = this.gap;
    this.gap = 0;
    if (this.y === MARGIN) return false;
    this.y += gap;
    if (height <= this.room) return false;
    this.pdf.addPage();
    this.y = MARGIN;
    this.#isFull = false;
    return true;
  }

  endPage(): void {
    this.#isFull = this.y > MARGIN;
  }

  fill(x: number, y: number, width: number, height: number, colour: string): void {
    this.pdf.rect(x, y, width, height).fill(colour);
  }

  /** Draws a line of text in a box whose top is at `y`. */
  draw(
    line: Line,
    box: { x: number; y: number; width: number; size: number; align: Align; colour?: string },
  ): void {
    const { y, size } = box;
    let x = box.x + (box.width - line.width) * { left: 0, center: 0.5, right: 1 }[box.align];
    for (const { text, font, span, width } of line.runs) {
      const colour = span.link ? COLOURS.link : (box.colour ?? COLOURS.text);
      // PDFKit takes a parsed font too, which its published types do not say.
      this.pdf.font(font as unknown as Uint8Array, size).fillColor(colour);
      this.pdf.text(text, x, y + size * BASELINE, {
        lineBreak: false,
        baseline: "alphabetic",
        // With any features given, PDFKit shapes the run whole and not word by word.
        features: [],
        oblique: span.italic && SLANT_DEGREES,
      });
      if (span.strike) this.fill(x, y + size * (BASELINE - 0.3), width, size / 18, colour);
      if (span.link) this.pdf.link(x, y, width, size * LEADING, span.link);
      x += width;
    }
  }

  async finish(): Promise<Uint8Array> {
    const chunks: Uint8Array[] = [];
    await new Promise((resolve, reject) => {
      this.pdf.on("data", (chunk: Uint8Array) => chunks.push(chunk));
      this.pdf.on("end", resolve).on("error", reject);
      this.pdf.end();
    });
    return new Blob(chunks).bytes();
  }
}
