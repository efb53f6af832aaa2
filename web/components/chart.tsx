import type { VNode } from "preact";
import { useState } from "preact/hooks";

interface Props {
  title: string;
  points: { label: string; value: number }[];
  show: (value: number) => string;
}

/** One bar a day. Pointing at a bar, or moving with the arrow keys, reads it out. */
export function BarChart({ title, points, show }: Props): VNode {
  const [index, setIndex] = useState<number>();
  const last = points.length - 1;
  const chosen = index === undefined ? undefined : points[index];
  const total = points.reduce((sum, { value }) => sum + value, 0);
  const most = Math.max(0, ...points.map(({ value }) => value));
  const top = roundedUp(most);
  const step = (event: KeyboardEvent): void => {
    const move = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    if (move) setIndex(Math.min(last, Math.max(0, (index ?? last + 1) + move)));
  };
  return (
    <figure class="chart">
      <figcaption aria-live="polite">
        <span class="muted">{title}</span>
        <strong class="figure">{show(chosen?.value ?? total)}</strong>
        <small>{chosen?.label ?? `Last ${points.length} days`}</small>
      </figcaption>
      <div
        class="bars"
        role="img"
        aria-label={`${title} for each day. The highest is ${show(most)}. Arrow keys read each day.`}
        tabIndex={0}
        onKeyDown={step}
        onBlur={() => setIndex(undefined)}
        onMouseLeave={() => setIndex(undefined)}
      >
        {most > 0 && <small class="bars-top">{show(top)}</small>}
        {points.map(({ label, value }, at) => (
          <div key={label} class={at === index ? "chosen" : ""} onPointerEnter={() => setIndex(at)}>
            <span class={value > 0 ? "" : "none"} style={{ height: `${(value / top) * 100}%` }} />
          </div>
        ))}
      </div>
      <div class="axis" aria-hidden="true">
        <small>{points[0]?.label}</small>
        <small>{points[last]?.label}</small>
      </div>
    </figure>
  );
}

/** The next round number, for the top of the scale. */
function roundedUp(value: number): number {
  if (value === 0) return 1;
  const unit = 10 ** Math.floor(Math.log10(value)) / 2;
  return Math.ceil(value / unit) * unit;
}

export function Meter({ label, share }: { label: string; share: number }): VNode {
  const percent = Math.min(100, Math.round(share * 100));
  const tone = share >= 1 ? "bad" : share >= 0.8 ? "warn" : "good";
  return (
    <div class={`meter ${tone}`} role="meter" aria-label={label} aria-valuenow={percent}>
      <span style={{ width: `${share > 0 ? Math.max(1, percent) : 0}%` }} />
    </div>
  );
}
