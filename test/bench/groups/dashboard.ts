import assert from "node:assert/strict";
import { gzipSync } from "node:zlib";
import { startBot } from "../bot.ts";
import { crowdOf } from "../crowd.ts";
import { atMost, type Row } from "../rows.ts";
import { percentile } from "../timing.ts";

const ROUNDS = 40;

export async function* measure(): AsyncGenerator<Row> {
  await using bot = await startBot();
  const page = await (await fetch(bot.errand.url)).text();
  const scripts = [...page.matchAll(/(?:src|href)="([^"]+\.js)"/g)].map(([, path]) => path!);
  assert(scripts.length > 0, "The page names no script");
  let bytes = 0;
  for (const path of scripts) {
    bytes += gzipSync(await (await fetch(new URL(path, bot.errand.url))).arrayBuffer()).length;
  }
  yield atMost("JavaScript on first load, gzipped", bytes / 1000, 150, "KB");

  const { tenant } = await crowdOf(bot, 10_000);
  const { items, next } = await tenant.call("GET", "/api/chats");
  const paths = [
    "/api/chats",
    `/api/chats?cursor=${next}`,
    "/api/chats?query=person%20987",
    "/api/chats?held=true",
    `/api/chats/${items[0].id}`,
    "/api/people",
    "/api/people?query=person%20987",
    "/api/connections",
    "/api/decisions",
    "/api/usage/days",
  ];
  const times = paths.map(() => [] as number[]);
  for (let round = 0; round < ROUNDS; round++) {
    for (const [index, path] of paths.entries()) {
      const start = performance.now();
      await tenant.call("GET", path);
      times[index]!.push(performance.now() - start);
    }
  }
  const slowest = Math.max(...times.map((own) => percentile(own, 0.95)));
  yield atMost(
    `API at 10,000 chats, p95 of the slowest of ${paths.length} routes`,
    slowest,
    50,
    "ms",
  );
}
