import type { LucideIcon } from "lucide-preact";
import type { VNode } from "preact";
import type { Tone } from "./states.tsx";

const HUES = 6;

export function Badge({ tone = "neutral", children }: { tone?: Tone; children: string }): VNode {
  return <span class={`badge ${tone}`}>{children}</span>;
}

export function Tile({ icon: Icon }: { icon: LucideIcon }): VNode {
  return (
    <span class="tile">
      <Icon />
    </span>
  );
}

/** A name's initial, in a colour that is always the same for that name. */
export function Avatar({ name, icon: Icon }: { name: string; icon?: LucideIcon }): VNode {
  const hue = Array.from(name).reduce((sum, letter) => sum + letter.charCodeAt(0), 0) % HUES;
  return (
    <span class={`avatar hue-${hue}`} aria-hidden="true">
      {Icon ? <Icon /> : (/\p{L}/u.exec(name)?.[0].toUpperCase() ?? "#")}
    </span>
  );
}
