import type { ChartInput } from "../chart.ts";
import { setAll, widestOf } from "./lettering.ts";
import { scaleOf } from "./scale.ts";
import { AXIS, colourOf, GRID, INK, MUTED, type Stage, TEXT_SIZE, valueTexts } from "./style.ts";

const GAP = 16;
const LONGEST_LABEL = 420;

/** The height that lets each bar carry its value. */
export function sidewaysHeight({ labels, series }: ChartInput): number {
  return Math.max(360, labels.length * (series.length * 28 + (labels.length > 14 ? 8 : 44)) + 50);
}

export async function drawSideways(stage: Stage, chart: ChartInput): Promise<void> {
  const { canvas, fonts, top } = stage;
  const { series } = chart;
  const bottom = stage.bottom - TEXT_SIZE - GAP;
  const band = (bottom - top) / chart.labels.length;
  const lines = band > TEXT_SIZE * 2.6 ? 2 : 1;
  const labels = await setAll(
    chart.labels,
    { size: TEXT_SIZE, width: LONGEST_LABEL, lines },
    fonts,
  );
  const figures = await setAll(valueTexts(series), { size: TEXT_SIZE - 4 }, fonts);
  const scale = await scaleOf(chart, fonts);
  const left = stage.left + widestOf(labels) + GAP;
  const width = stage.right - widestOf(figures) - left;
  const zero = left + scale.share(0) * width;

  for (const { share, label, isZero } of scale.ticks) {
    const x = Math.round(left + share * width);
    canvas.rectangle(x - 1, top, 2, bottom - top, isZero ? AXIS : GRID);
    label.draw(canvas, [x, bottom + TEXT_SIZE], { anchor: 0.5, colour: MUTED });
  }
  const step = Math.min((band * 0.76) / series.length, 80);
  for (const [index, label] of labels.entries()) {
    const middle = top + (index + 0.5) * band;
    label.draw(canvas, [left - GAP, middle], { anchor: 1, colour: INK });
    for (const [order, { values }] of series.entries()) {
      const y = middle + (order - (series.length - 1) / 2) * step;
      const end = left + scale.share(values[index] ?? 0) * width;
      canvas.rectangle(zero, y - step * 0.47, end - zero, step * 0.94, colourOf(order));
      const figure = figures[order * labels.length + index];
      figure?.draw(canvas, [Math.max(zero, end) + 10, y], { anchor: 0, colour: INK });
    }
  }
}
