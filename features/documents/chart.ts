import * as z from "zod";
import { alone } from "./alone.ts";
import { MAKE_LIMITS } from "./limits.ts";
import type { FontFiles } from "./font-files.ts";
import type { Made } from "./made.ts";

const label = z.string().max(200);

export const chartInput = z
  .object({
    type: z.enum(["line", "bar", "horizontal-bar", "pie", "area"]),
    title: label.describe("Name the unit here"),
    labels: z.array(label).min(1).max(MAKE_LIMITS.points),
    series: z
      .array(z.object({ name: label.optional(), values: z.array(z.number().nullable()) }))
      .min(1)
      .max(MAKE_LIMITS.series),
  })
  .superRefine(({ type, labels, series }, context) => {
    const values = series.flatMap((one) => one.values).filter((value) => value !== null);
    const mostBars = type === "bar" ? MAKE_LIMITS.bars : MAKE_LIMITS.horizontalBars;
    const rules: [isBroken: boolean, rule: string][] = [
      [
        series.some((one) => one.values.length !== labels.length),
        `Each series needs ${labels.length} values, one for each label. Use null for a gap.`,
      ],
      [values.length === 0, "A chart needs at least one number."],
      [
        values.some((value) => value !== 0 && Math.abs(Math.log10(Math.abs(value))) > 18),
        "A value is too large or too small to draw. Use another unit.",
      ],
      [
        type.endsWith("bar") && labels.length * series.length > mostBars,
        `A ${type} chart has room for ${mostBars} bars.`,
      ],
      [
        type === "pie" && (series.length > 1 || labels.length > MAKE_LIMITS.slices),
        `A pie takes one series of up to ${MAKE_LIMITS.slices} values.`,
      ],
      [
        type === "pie" && (values.some((value) => value < 0) || !values.some(Boolean)),
        "A pie needs a value above zero, and none below.",
      ],
    ];
    for (const [isBroken, rule] of rules) if (isBroken) context.addIssue(rule);
  });

export type ChartInput = z.infer<typeof chartInput>;

/** Throws a `Refusal` if the chart would hold a character that no font has. */
export async function makeChart(input: ChartInput, fonts: FontFiles): Promise<Made> {
  const { drawChart } = await import("./charts/draw.ts");
  const bytes = await alone(() => drawChart(input, fonts));
  return { bytes, mime: "image/png", extension: "png" };
}
