import { nice, ticks } from "d3-array";
import type { ChartInput } from "../chart.ts";
import type { Fonts } from "../type/fonts.ts";
import { Label } from "./lettering.ts";
import { TEXT_SIZE } from "./style.ts";

export interface Scale {
  ticks: { share: number; label: Label; isZero: boolean }[];
  /** How far along the axis a value lies, from 0 to 1. */
  share(value: number): number;
}

/** Bars and areas show size by length, and so start at zero. A line need not. */
export async function scaleOf({ type, series }: ChartInput, fonts: Fonts): Promise<Scale> {
  const values = series.flatMap((one) => one.values).filter((value) => value !== null);
  let [least, most] = [Math.min(...values), Math.max(...values)];
  const isFlat = most - least <= Math.abs(most) * 1e-9;
  if (type !== "line" || isFlat || least < most / 3) {
    [least, most] = [Math.min(least, 0), Math.max(most, 0)];
  }
  const [from, to] = nice(least, most === least ? 1 : most, 5);
  const share = (value: number): number => (value - from) / (to - from);
  const format = new Intl.NumberFormat("en-US", {
    notation: to - from >= 100_000 ? "compact" : "standard",
    maximumSignificantDigits: 12,
  });
  const scale: Scale = { ticks: [], share };
  for (const value of ticks(from, to, 5)) {
    const label = await Label.set(format.format(value || 0), { size: TEXT_SIZE }, fonts);
    scale.ticks.push({ share: share(value), label, isZero: value === 0 });
  }
  return scale;
}
