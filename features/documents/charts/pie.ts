import type { ChartInput } from "../chart.ts";
import { arc, type Point } from "./canvas.ts";
import { Label, setAll, widestOf } from "./lettering.ts";
import { colourOf, INK, MUTED, type Stage, TEXT_SIZE, valueTexts, WHITE } from "./style.ts";

const SMALLEST_MARKED = 0.05;

export async function drawPie(stage: Stage, { labels: texts, series }: ChartInput): Promise<void> {
  const { canvas, fonts, left, top, right, bottom } = stage;
  const values = series.flatMap((one) => one.values).map((value) => value ?? 0);
  const total = values.reduce((sum, value) => sum + value, 0);
  const radius = Math.min((bottom - top) / 2, 320);
  const centre: Point = [left + radius, (top + bottom) / 2];
  const toward = (angle: number, distance: number): Point => [
    centre[0] + distance * Math.cos(angle),
    centre[1] + distance * Math.sin(angle),
  ];
  const percents = values.map((value) =>
    (value / total).toLocaleString("en-US", { style: "percent", maximumFractionDigits: 1 }),
  );

  const edges: number[] = [];
  let from = -Math.PI / 2;
  for (const [index, value] of values.entries()) {
    const to = from + (value / total) * 2 * Math.PI;
    canvas.fill([[centre, ...arc(centre, radius, from, to)]], colourOf(index));
    if (value > 0 && value < total) edges.push(from);
    if (value / total >= SMALLEST_MARKED) {
      const mark = await Label.set(percents[index] ?? "", { size: TEXT_SIZE, bold: true }, fonts);
      const at = toward((from + to) / 2, value === total ? 0 : radius * 0.74);
      mark.draw(canvas, at, { anchor: 0.5, colour: WHITE });
    }
    from = to;
  }
  for (const angle of edges) canvas.stroke([centre, toward(angle, radius)], 3, WHITE);

  const key = left + 2 * radius + 70;
  const step = Math.min((bottom - top) / values.length, 72);
  const shares = await setAll(percents, { size: TEXT_SIZE }, fonts);
  const figures = await setAll(valueTexts(series), { size: TEXT_SIZE, bold: true }, fonts);
  const figuresEnd = right - widestOf(shares) - 24;
  const width = Math.max(figuresEnd - widestOf(figures) - key - 50, 80);
  const labels = await setAll(texts, { size: TEXT_SIZE, width, lines: step > 66 ? 2 : 1 }, fonts);
  for (const [index, label] of labels.entries()) {
    const y = centre[1] + (index - (labels.length - 1) / 2) * step;
    canvas.stroke([[key, y]], 22, colourOf(index));
    label.draw(canvas, [key + 26, y], { anchor: 0, colour: INK });
    figures[index]?.draw(canvas, [figuresEnd, y], { anchor: 1, colour: INK });
    shares[index]?.draw(canvas, [right, y], { anchor: 1, colour: MUTED });
  }
}
