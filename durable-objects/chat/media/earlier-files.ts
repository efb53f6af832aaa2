import type { Actor } from "../../../core/policy/actor.ts";
import type { Attached } from "../../../core/turn/attached.ts";
import { MEDIA_LIMITS } from "../../../features/media/limits.ts";
import type { Parts } from "../parts.ts";
import type { OpenTurn } from "../turns.ts";
import { attachmentOf } from "./reader.ts";

const MAX_ROWS = 60;

/**
 * The files that were sent just before a question: anyone's that lead straight up to it, and the
 * speaker's own among the chatter. Those that had an answer count only if it brings none itself.
 */
export function earlierFiles(
  { files, transcript }: Parts,
  turn: OpenTurn,
  { since = 0 }: Actor,
  known: Attached[],
): Attached[] {
  const from = Math.max(since, turn.heard - MEDIA_LIMITS.justBeforeMs);
  if (!files.hasAnySince(from)) return [];
  const hasOwn = known.some((it) => it.from !== "earlier" && !it.isSpeech);
  const quoted = known
    .flatMap(({ id }) => files.get(id) ?? [])
    .flatMap((it) => attachmentOf(it)?.quotes ?? []);
  const floor = transcript.floorOf(turn.id);
  const found: Attached[] = [];
  let [rows, isUnbroken] = [0, true];
  for (const { entry, kind, person, agent, heard, ref, turn: id } of transcript.newestFirst()) {
    if (id >= turn.id) continue;
    if (id <= floor || heard < from || agent !== turn.agent || ++rows > MAX_ROWS) break;
    if (entry.role !== "user") continue;
    const own = (entry.files ?? []).filter(
      (it) => it.from !== "earlier" && !it.problem && files.get(it.id),
    );
    isUnbroken &&= own.length > 0;
    if (kind === "said" && (hasOwn || !isUnbroken)) break;
    // The quote brings this file already, and a second copy would be counted twice.
    if (ref && quoted.includes(ref)) continue;
    if (isUnbroken || person === turn.speaker) found.unshift(...own);
  }
  return found
    .slice(-MEDIA_LIMITS.imagesPerTurn)
    .map(({ id, name }) => ({ id, name, from: "earlier" }));
}
