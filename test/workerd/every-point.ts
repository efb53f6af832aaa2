import { expect } from "vitest";
import type { ChannelName, Phone } from "./phone.ts";
import type { Kind } from "./platform.ts";
import type { World } from "./world.ts";

/** Plays a scene for a new person once for each point after `arm`, resetting the object there. */
export async function atEveryPoint(
  world: World,
  kind: Kind,
  scene: (phone: Phone, arm: () => void, point: () => string) => Promise<void>,
  channel: ChannelName = "whatsapp",
) {
  await world.api("PATCH", `/api/connections/${world.connections[channel]}`, { dmPolicy: "open" });
  const labels: string[] = [];
  for (let target = 0; labels.length === target; target++) {
    let passed = 0;
    const arm = () => {
      world.platform.crashWhen = (point) =>
        point.kind === kind && passed++ === target && labels.push(point.label) > 0;
    };
    const point = () => {
      world.platform.crashWhen = undefined;
      return `${kind} reset at point ${target}, ${labels[target]}`;
    };
    await scene(await world.person("Ann", "stranger", channel), arm, point);
  }
  expect(labels).toContain("after a write");
  return labels;
}
