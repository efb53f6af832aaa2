export interface Row {
  name: string;
  figure: string;
  /** What the figure is compared with: the bot that stores nothing, or the small case. */
  floor?: string;
  /** Absent, with `holds`, in a row that only informs. */
  target?: string;
  holds?: boolean;
}

/** A figure that could not be taken is null, and misses every target. */
type Figure = number | null;

export function show(value: Figure, unit = "") {
  if (value === null || !Number.isFinite(value)) return "none";
  const digits = value < 100 && !Number.isInteger(value) ? 1 : 0;
  const options = { minimumFractionDigits: digits, maximumFractionDigits: digits };
  return `${value.toLocaleString("en", options)} ${unit}`.trim();
}

export function atMost(name: string, value: Figure, most: number, unit = ""): Row {
  const holds = value !== null && value <= most;
  return { name, figure: show(value, unit), target: show(most, unit), holds };
}

/** A time that may be at most `times` the floor's. */
export function againstFloor(name: string, ms: Figure, floorMs: number, times: number): Row {
  return {
    ...atMost(name, ms, times * floorMs),
    figure: `${show(ms, "ms")} (${((ms ?? Infinity) / floorMs).toFixed(2)}x)`,
    floor: show(floorMs, "ms"),
    target: `${times}x floor`,
  };
}

/** A Markdown table, padded as the formatter would pad it. */
export function tableOf(rows: (Row & { group: string })[]) {
  const cells = [
    ["Group", "Measure", "Errand", "Floor", "Target", "Holds"],
    ...rows.map(({ group, name, figure, floor = "", target = "", holds }) => {
      return [group, name, figure, floor, target, holds === undefined ? "" : holds ? "yes" : "NO"];
    }),
  ];
  const widths = cells[0]!.map((_, at) => Math.max(...cells.map((line) => line[at]!.length)));
  const rule = widths.map((width) => "-".repeat(width));
  return cells
    .toSpliced(1, 0, rule)
    .map((line) => `| ${line.map((cell, at) => cell.padEnd(widths[at]!)).join(" | ")} |`)
    .join("\n");
}
