import type { ChartInput } from "../chart.ts";
import type { Point } from "./canvas.ts";
import { type Label, setAll, widestOf } from "./lettering.ts";
import { scaleOf } from "./scale.ts";
import {
  AXIS,
  colourOf,
  GRID,
  INK,
  MUTED,
  type Stage,
  TEXT_SIZE,
  valueTexts,
  WHITE,
} from "./style.ts";

interface Plot {
  x(index: number): number;
  y(value: number): number;
  /** The width that each label has to itself. */
  band: number;
}

const GAP = 16;
const SLANT = Math.PI / 4;
const LONGEST_SLANTED = 280;
const MOST_DOTS = 31;

/** A bar, line or area chart: labels along the bottom, and values up the side. */
export async function drawUpright(stage: Stage, chart: ChartInput): Promise<void> {
  const { canvas, fonts, right } = stage;
  const scale = await scaleOf(chart, fonts);
  const axis = stage.left + widestOf(scale.ticks.map((tick) => tick.label)) + GAP;
  const { labels, every, isSlanted } = await fitLabels(stage, chart, right - axis);
  const reach = isSlanted ? (labels[0]?.width ?? 0) * Math.cos(SLANT) : (labels[0]?.width ?? 0) / 2;
  const left = Math.max(axis, stage.left + reach - (right - axis) / chart.labels.length / 2 - GAP);
  const below = isSlanted
    ? (widestOf(labels) + TEXT_SIZE) * Math.sin(SLANT)
    : Math.max(...labels.map((label) => label.height));
  const top = stage.top + TEXT_SIZE;
  const bottom = Math.round(stage.bottom - below - GAP);
  const band = (right - left) / chart.labels.length;
  const plot: Plot = {
    band,
    x: (index) => left + (index + 0.5) * band,
    y: (value) => bottom - scale.share(value) * (bottom - top),
  };

  for (const { share, label, isZero } of scale.ticks) {
    const y = Math.round(bottom - share * (bottom - top));
    canvas.rectangle(left, y - 1, right - left, 2, isZero ? AXIS : GRID);
    label.draw(canvas, [left - GAP, y], { anchor: 1, colour: MUTED });
  }
  for (const [index, label] of labels.entries()) {
    const x = plot.x(index * every);
    if (every > 1) canvas.rectangle(x - 1, bottom, 2, GAP / 2, AXIS);
    if (isSlanted) {
      label.draw(canvas, [x, bottom + GAP * 1.25], { anchor: 1, colour: INK, angle: -SLANT });
    } else {
      const middle = Math.min(x, canvas.width - GAP / 2 - label.width / 2);
      label.draw(canvas, [middle, bottom + GAP + label.height / 2], { anchor: 0.5, colour: INK });
    }
  }
  if (chart.type === "bar") await drawBars(stage, chart, plot, bottom);
  else drawLines(stage, chart, plot);
}

/** A line may leave labels out, since they are in order. Each bar keeps its name while it can. */
async function fitLabels(
  { fonts }: Stage,
  { type, labels: texts }: ChartInput,
  width: number,
): Promise<{ labels: Label[]; every: number; isSlanted: boolean }> {
  const band = width / texts.length;
  const size = TEXT_SIZE;
  if (band > 2 * size) {
    const labels = await setAll(texts, { size, width: band - GAP, lines: 3 }, fonts);
    if (labels.every((label) => label.fits)) return { labels, every: 1, isSlanted: false };
  }
  const all = await setAll(texts, { size: size - 2, width: LONGEST_SLANTED }, fonts);
  const isSlanted = texts.length <= (type === "bar" ? 40 : 12);
  const every = Math.ceil((isSlanted ? size * 1.15 : widestOf(all) + 2 * GAP) / band);
  return { labels: all.filter((_, index) => index % every === 0), every, isSlanted };
}

async function drawBars(
  stage: Stage,
  { series, labels }: ChartInput,
  plot: Plot,
  bottom: number,
): Promise<void> {
  const step = Math.min((plot.band * 0.76) / series.length, 170);
  const figures = await setAll(valueTexts(series), { size: TEXT_SIZE - 4 }, stage.fonts);
  const hasFigures = widestOf(figures) < (series.length > 1 ? step - 2 : plot.band - 8);
  for (const [order, { values }] of series.entries()) {
    for (const [index, value] of values.entries()) {
      if (value === null) continue;
      const x = plot.x(index) + (order - (series.length - 1) / 2) * step;
      const y = plot.y(value);
      stage.canvas.rectangle(x - step * 0.47, y, step * 0.94, plot.y(0) - y, colourOf(order));
      if (!hasFigures) continue;
      const isBelow = value < 0 && y + 2 * GAP < bottom;
      const at = isBelow ? y + GAP : Math.min(y, plot.y(0)) - GAP;
      figures[order * labels.length + index]?.draw(stage.canvas, [x, at], {
        anchor: 0.5,
        colour: INK,
      });
    }
  }
}

function drawLines({ canvas }: Stage, { type, series, labels }: ChartInput, plot: Plot): void {
  const stretches = series.flatMap(({ values }, order) => {
    const parts: Point[][] = [[]];
    for (const [index, value] of values.entries()) {
      if (value === null) parts.push([]);
      else parts.at(-1)?.push([plot.x(index), plot.y(value)]);
    }
    return parts.map((points) => ({ points, colour: colourOf(order) }));
  });
  for (const { points, colour } of type === "area" ? stretches : []) {
    const floor = points.map(([x]): Point => [x, plot.y(0)]).reverse();
    canvas.fill([[...points, ...floor]], colour, series.length > 1 ? 0.16 : 0.24);
  }
  const hasDots = type === "line" && labels.length <= MOST_DOTS;
  for (const { points, colour } of stretches) {
    canvas.stroke(points, labels.length > 100 ? 3 : 5, colour);
    for (const point of hasDots || points.length === 1 ? points : []) {
      canvas.stroke([point], 16, colour);
      canvas.stroke([point], 7, WHITE);
    }
  }
}
