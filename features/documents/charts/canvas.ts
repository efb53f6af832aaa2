import { encode } from "fast-png";

export type Point = [x: number, y: number];
export type Outline = Point[];

/**
 * Fills outlines with smooth edges. An SVG renderer would be megabytes of WebAssembly, compiled at
 * each start, with memory that is never given back.
 */
export class Canvas {
  readonly width: number;
  readonly height: number;
  readonly #pixels: Uint8ClampedArray;

  constructor(width: number, height: number) {
    this.width = width;
    this.height = height;
    this.#pixels = new Uint8ClampedArray(width * height * 3).fill(255);
  }

  /** An outline that winds the other way makes a hole. `colour` is 0xRRGGBB. */
  fill(outlines: Outline[], colour: number, opacity: number = 1): void {
    let [left, top, right, bottom] = [this.width, this.height, 0, 0];
    for (const [x, y] of outlines.flat()) {
      left = Math.min(left, Math.max(0, Math.floor(x)));
      top = Math.min(top, Math.max(0, Math.floor(y)));
      right = Math.max(right, Math.min(this.width, Math.ceil(x)));
      bottom = Math.max(bottom, Math.min(this.height, Math.ceil(y)));
    }
    if (right <= left || bottom <= top) return;
    const changes = coverageChanges(outlines, [left, top], right - left, bottom - top);
    const channels = [colour >> 16, (colour >> 8) & 255, colour & 255];
    for (let y = top; y < bottom; y++) {
      let coverage = 0;
      for (let x = left; x < right; x++) {
        coverage += changes[(y - top) * (right - left + 2) + x - left] ?? 0;
        const alpha = Math.min(1, Math.abs(coverage)) * opacity;
        for (let channel = 0; alpha > 0.002 && channel < 3; channel++) {
          const at = (y * this.width + x) * 3 + channel;
          this.#pixels[at] =
            (this.#pixels[at] ?? 0) * (1 - alpha) + (channels[channel] ?? 0) * alpha;
        }
      }
    }
  }

  rectangle(x: number, y: number, width: number, height: number, colour: number): void {
    this.fill(
      [
        [
          [x, y],
          [x + width, y],
          [x + width, y + height],
          [x, y + height],
        ],
      ],
      colour,
    );
  }

  /** A line with round joints and ends. */
  stroke(points: Point[], width: number, colour: number): void {
    const outlines = points.map((from, index) => {
      const to = points[index + 1] ?? from;
      const side = Math.atan2(to[1] - from[1], to[0] - from[0]) + Math.PI / 2;
      return [
        ...arc(from, width / 2, side, side + Math.PI),
        ...arc(to, width / 2, side - Math.PI, side),
      ];
    });
    this.fill(outlines, colour);
  }

  png(): Uint8Array {
    return encode({ width: this.width, height: this.height, data: this.#pixels, channels: 3 });
  }
}

export function arc([x, y]: Point, radius: number, from: number, to: number): Point[] {
  const steps = Math.ceil(Math.abs(to - from) * Math.sqrt(radius) * 2) + 1;
  return Array.from({ length: steps + 1 }, (_, step) => {
    const angle = from + ((to - from) * step) / steps;
    return [x + radius * Math.cos(angle), y + radius * Math.sin(angle)];
  });
}

/** By how much each pixel is more covered than the one on its left. A row has two spare cells. */
function coverageChanges(
  outlines: Outline[],
  [left, top]: Point,
  width: number,
  height: number,
): Float32Array {
  const changes = new Float32Array((width + 2) * height);
  const add = (at: number, amount: number): void =>
    void (changes[at] = (changes[at] ?? 0) + amount);
  for (const outline of outlines) {
    for (const [index, [x1, y1]] of outline.entries()) {
      const [x0, y0] = outline.at(index - 1) ?? [x1, y1];
      const slope = (x1 - x0) / (y1 - y0);
      const end = Math.min(Math.max(y0, y1) - top, height);
      for (let y = Math.max(Math.min(y0, y1) - top, 0); y < end; y = Math.floor(y) + 1) {
        const rise = Math.min(Math.floor(y) + 1, end) - y;
        // A shallow edge crosses many pixels of the row, and is taken in pieces.
        const pieces = Math.ceil(Math.abs(slope * rise) * 2) || 1;
        const weight = (Math.sign(y1 - y0) * rise) / pieces;
        for (let piece = 0.5; piece < pieces; piece++) {
          const middle = x0 - left + (y + (rise * piece) / pieces + top - y0) * slope;
          const x = Math.max(0, Math.min(middle, width));
          const at = Math.floor(y) * (width + 2) + Math.floor(x);
          add(at, weight * (1 - (x % 1)));
          add(at + 1, weight * (x % 1));
        }
      }
    }
  }
  return changes;
}
