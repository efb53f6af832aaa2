import type { World } from "./world.ts";

/** Puts exchanges in the only chat's transcript at once, where writing each would take seconds. */
export async function addFiller({ platform }: World, exchanges: number) {
  const numbers = `WITH RECURSIVE n (i) AS (SELECT 0 UNION ALL SELECT i + 1 FROM n WHERE i < ? - 1)`;
  const lastEvent = "(SELECT max(seq) FROM inbox)";
  await platform.sql(
    "CHAT",
    `${numbers} INSERT INTO transcript (turn, agent, kind, at, heard, text, details)
     SELECT ${lastEvent} + 1 + i / 2, 'assistant', iif(i % 2, 'step', 'said'), ?2, ?2,
       iif(i % 2, 'Quite so.', 'Small talk number ' || (${lastEvent} + i / 2)),
       iif(i % 2, '{"role":"assistant","calls":[],"journal":[]}', '{"role":"user","label":"earlier"}')
     FROM n`,
    exchanges * 2,
    Date.now(),
  );
  const events = `${numbers} INSERT INTO inbox (key) SELECT hex(randomblob(8)) FROM n`;
  await platform.sql("CHAT", events, exchanges);
}
