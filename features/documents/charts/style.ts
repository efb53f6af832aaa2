import type { Fonts } from "../type/fonts.ts";
import type { Canvas } from "./canvas.ts";

/** The part of the picture that is left under the title and the legend, in pixels. */
export interface Stage {
  canvas: Canvas;
  fonts: Fonts;
  left: number;
  top: number;
  right: number;
  bottom: number;
}

export const INK = 0x1f2933;
export const MUTED = 0x52606d;
export const GRID = 0xe4e7eb;
export const AXIS = 0x9aa5b1;
export const WHITE = 0xffffff;
/** Large, since a chart is mostly seen on a phone. */
export const TEXT_SIZE = 26;

const PALETTE = [
  0x2563eb, 0xea7a0c, 0x0d9488, 0xdc2650, 0x7c3aed, 0x65a30d, 0x0ea5e9, 0x92400e, 0xd946b5,
  0x475569, 0xca9a04, 0x1e3a8a,
];

export const colourOf = (index: number): number => PALETTE[index] ?? INK;

/** In full, but for the noise of binary fractions. */
export function showValue(value: number): string {
  const digits =
    Math.abs(value) < 1 ? { maximumSignificantDigits: 4 } : { maximumFractionDigits: 3 };
  return value.toLocaleString("en-US", digits);
}

/** The values of all series, one series after another. */
export function valueTexts(series: { values: (number | null)[] }[]): string[] {
  return series.flatMap(({ values }) =>
    values.map((value) => (value === null ? "" : showValue(value))),
  );
}
