/** Places to end a part, best first. Each match ends where the next part starts. */
const BOUNDARIES = [
  /\n\n/g,
  /\n/g,
  /(?:(?<!\d)\.|[!?…؟।])["'”’)]? (?!\p{M})|[。！？][」』”）]?/gu,
  /[ \t](?!\p{M})|[，、；]/gu,
];

const URL_PATTERN = /(?:https?:\/\/|www\.)[^\s，、；。！？]+/gi;

let graphemes: Intl.Segmenter | undefined;

/**
 * How much of `text` the next part takes: at most `room`, ending at the best boundary. A leading
 * URL or grapheme that is longer than `room` stays whole if it is within `limit`.
 */
export function findBoundary(text: string, room: number, limit: number): number {
  if (text.length <= room) return text.length;
  // White space at the end of a part is dropped, so it may lie just outside the room.
  const window = text.slice(0, room + 2);
  let latest = 0;
  for (const boundary of BOUNDARIES) {
    for (const match of window.matchAll(boundary)) {
      if (match.index + match[0].trimEnd().length > room) break;
      latest = Math.max(latest, match.index + match[0].length);
    }
    if (latest > room / 3) return latest;
  }
  return latest > 0 ? latest : cutWord(text.slice(0, room + limit + 2), room, limit);
}

function cutWord(text: string, room: number, limit: number): number {
  for (const { index, 0: url } of text.matchAll(URL_PATTERN)) {
    if (index >= room || index + url.length <= room) continue;
    if (index > 0) return index;
    if (url.length <= limit) return url.length;
  }
  graphemes ??= new Intl.Segmenter();
  const { index = 0, segment = "" } = graphemes.segment(text).containing(room) ?? {};
  if (index > 0) return index;
  if (segment.length <= limit) return segment.length;
  return text.slice(0, limit).isWellFormed() ? limit : limit - 1;
}
