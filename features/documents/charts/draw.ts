import type { ChartInput } from "../chart.ts";
import type { FontFiles } from "../font-files.ts";
import { Fonts } from "../type/fonts.ts";
import { Canvas } from "./canvas.ts";
import { Label, setAll } from "./lettering.ts";
import { drawPie } from "./pie.ts";
import { drawSideways, sidewaysHeight } from "./sideways.ts";
import { colourOf, INK, MUTED, TEXT_SIZE } from "./style.ts";
import { drawUpright } from "./upright.ts";

const WIDTH = 1400;
const PLOT_HEIGHT = 660;
const MARGIN = 52;
const LEGEND_STEP = 42;

export async function drawChart(chart: ChartInput, files: FontFiles): Promise<Uint8Array> {
  const fonts = new Fonts(files);
  const right = WIDTH - MARGIN;
  const title = await Label.set(
    chart.title,
    { size: 40, bold: true, width: right - MARGIN, lines: 2 },
    fonts,
  );
  const hasLegend = chart.type !== "pie" && chart.series.some((one) => one.name);
  const names = hasLegend ? chart.series.map((one) => one.name ?? "") : [];
  let [x, y] = [0, MARGIN + title.height + LEGEND_STEP * 0.7];
  const legend = (await setAll(names, { size: TEXT_SIZE, width: 560 }, fonts)).map((label) => {
    const width = label.width + 30;
    if (x + width > right - MARGIN) [x, y] = [0, y + LEGEND_STEP];
    const start = x;
    x += width + 36;
    return { label, x: title.isRightToLeft ? right - start - width : MARGIN + start, y };
  });

  const top = Math.round(y + (hasLegend ? LEGEND_STEP : 0));
  const bottom = top + (chart.type === "horizontal-bar" ? sidewaysHeight(chart) : PLOT_HEIGHT);
  const canvas = new Canvas(WIDTH, bottom + MARGIN);
  title.draw(canvas, [title.isRightToLeft ? right : MARGIN, MARGIN + title.height / 2], {
    anchor: Number(title.isRightToLeft),
    colour: INK,
  });
  for (const [index, entry] of legend.entries()) {
    canvas.stroke([[entry.x + 10, entry.y]], 20, colourOf(index));
    entry.label.draw(canvas, [entry.x + 30, entry.y], { anchor: 0, colour: MUTED });
  }
  const stage = { canvas, fonts, left: MARGIN, top, right, bottom };
  if (chart.type === "pie") await drawPie(stage, chart);
  else if (chart.type === "horizontal-bar") await drawSideways(stage, chart);
  else await drawUpright(stage, chart);
  return canvas.png();
}
