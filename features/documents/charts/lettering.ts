import type { PathCommand } from "fontkit";
import type { Fonts } from "../type/fonts.ts";
import { type Line, Paragraph } from "../type/paragraph.ts";
import type { Canvas, Outline, Point } from "./canvas.ts";

const LEADING = 1.25;
const CURVE_STEPS = 6;

interface Look {
  size: number;
  bold?: boolean;
  /** The width to wrap at, and the lines after which the text is cut short. */
  width?: number;
  lines?: number;
}

interface Placing {
  /** Which part of the text lies at the point: 0 is its left, 0.5 its middle and 1 its right. */
  anchor: number;
  colour: number;
  angle?: number;
}

/** A few lines of text on a chart. */
export class Label {
  readonly width: number;
  readonly height: number;
  readonly isRightToLeft: boolean;
  /** Whether it is whole, with no word broken. */
  readonly fits: boolean;
  readonly #lines: Line[];
  readonly #size: number;

  private constructor(paragraph: Paragraph, lines: Line[], fits: boolean) {
    this.#lines = lines;
    this.#size = paragraph.size;
    this.fits = fits;
    this.isRightToLeft = paragraph.isRightToLeft;
    this.width = Math.max(0, ...lines.map((line) => line.width));
    this.height = lines.length * paragraph.size * LEADING;
  }

  static async set(text: string, look: Look, fonts: Fonts): Promise<Label> {
    const { size, bold, width = Infinity, lines: most = 1 } = look;
    const letters = Array.from(text.replace(/\s+/g, " ").trim());
    for (let kept = letters.length; ; kept = Math.floor(kept * 0.92)) {
      const isWhole = kept === letters.length;
      const shown = letters.slice(0, kept).join("").trim() + (isWhole ? "" : "…");
      const paragraph = await Paragraph.set([{ text: shown, bold }], size, fonts);
      const lines = paragraph.lines(Math.min(width, 1e6));
      if (lines.length > most) continue;
      return new Label(paragraph, lines, isWhole && paragraph.narrowest <= width);
    }
  }

  /** `y` is the middle of the text. */
  draw(canvas: Canvas, [x, y]: Point, { anchor, colour, angle = 0 }: Placing): void {
    const [cos, sin] = [Math.cos(angle), Math.sin(angle)];
    const outlines: Outline[] = [];
    for (const [index, line] of this.#lines.entries()) {
      const baseline = (index * LEADING + 0.98) * this.#size - this.height / 2;
      let pen = -line.width * anchor;
      for (const { font, text } of line.runs) {
        const scale = this.#size / font.unitsPerEm;
        const { glyphs, positions } = font.layout(text);
        for (const [at, { xAdvance, xOffset, yOffset }] of positions.entries()) {
          const place = ([across, up]: Point): Point => {
            const [u, v] = [pen + (across + xOffset) * scale, baseline - (up + yOffset) * scale];
            return [x + u * cos - v * sin, y + u * sin + v * cos];
          };
          outlines.push(...flatten(glyphs[at]?.path.commands ?? []).map((one) => one.map(place)));
          pen += xAdvance * scale;
        }
      }
    }
    canvas.fill(outlines, colour);
  }
}

function flatten(commands: PathCommand[]): Outline[] {
  const outlines: Outline[] = [];
  for (const { command, args } of commands) {
    const points = args.flatMap((x, index): Point[] =>
      index % 2 ? [] : [[x, args[index + 1] ?? 0]],
    );
    const outline = outlines.at(-1);
    if (command === "moveTo") outlines.push(points);
    else if (points.length < 2) outline?.push(...points);
    else {
      const controls = [...(outline?.slice(-1) ?? []), ...points];
      for (let step = 1; step <= CURVE_STEPS; step++)
        outline?.push(...along(controls, step / CURVE_STEPS));
    }
  }
  return outlines;
}

/** The one point that is `share` of the way along a Bézier curve. */
function along(controls: Point[], share: number): Point[] {
  if (controls.length < 2) return controls;
  const between = controls.slice(1).map(([x, y], index): Point => {
    const [fromX, fromY] = controls[index] ?? [x, y];
    return [fromX + (x - fromX) * share, fromY + (y - fromY) * share];
  });
  return along(between, share);
}

export async function setAll(texts: string[], look: Look, fonts: Fonts): Promise<Label[]> {
  const labels: Label[] = [];
  // In turn, so that each font is loaded once.
  for (const text of texts) labels.push(await Label.set(text, look, fonts));
  return labels;
}

export const widestOf = (labels: Label[]): number =>
  Math.max(0, ...labels.map((label) => label.width));
