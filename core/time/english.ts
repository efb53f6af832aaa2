import { RULES, type Trust } from "./english-rules.ts";
import { combine, type Found, PROBLEMS, type Span, type When } from "./when.ts";

/** One part of a time, such as "tomorrow" or "at 5pm". */
type Piece = Span & { when: When; trust: Trust };

/** A piece ends where its word or number does, and "Friday's" is no day. */
const END = String.raw`(?![\p{L}\p{N}%°$€£@_]|['’]s|[.,:/]\d|-\p{L}|-\d{3})`;
const STARTS = /(?<![\p{L}\p{N}$€£#_'’/]|\d[.,:]|\p{L}[-.@])[\p{L}\p{N}@(+-]|-(?=\d)/gu;
const GAP = /^[ ,]*$/;

/** After one of these a time is usually the reminder's subject: "book a table for 8pm". */
const SUBJECT_BEFORE =
  /\b(?:for|about|the|an?|my|our|your|of|from|since|until|till|before|good) +$/;
const NOUN_AFTER = /^ +(?!(?:to|that|about|for|and|with|if|so|please|i)\b)\p{L}/u;
const COUNTED_AFTER = /^ +(?:\p{L}+[^s\P{L}]s|x|mg|ml|kg|km|g|l|people)(?!\p{L})/u;
const OWN_PREPOSITION =
  /^(?:(?:on|in|every|each|next|this) |at .*(?:[:.]|[ap]m|noon|night)|to[dmn])/;
const LIMITED_REPEAT =
  /\b(?:except|excluding|but not|(?:until|till) (?:the )?(?:\d+\w*|\w+day|tomorrow|next|end|(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)\w*)|between \d|from \d\S* (?:to|-)|twice an? |times an? |for (?:the next )?\w+ (?:day|week|month)s?\b)/;

let patterns: RegExp[] | undefined;

/** Compiled on first use, so that the Worker does not pay at start-up. */
function compiled(): RegExp[] {
  patterns ??= RULES.map(({ source }) => {
    const spaced = source.replace(/\[[^\]]*\]| \??/g, (part) =>
      part.startsWith("[") ? part : ` {${part === " " ? 1 : 0},4}`,
    );
    return new RegExp(`(?:${spaced})${END}`, "uy");
  });
  return patterns;
}

function piecesAt(text: string, start: number): Piece[] {
  return RULES.flatMap(({ read, trust }, index) => {
    const pattern = compiled()[index];
    if (!pattern) return [];
    pattern.lastIndex = start;
    const match = pattern.exec(text);
    const groups: (string | undefined)[] = match?.slice(1) ?? [];
    const when = match && read(...groups.map((group) => group?.replace(/ +/g, " ")));
    return when ? [{ start, end: start + match[0].length, when, trust }] : [];
  }).toSorted((a, b) => b.end - a.end);
}

/** Whether a piece that leans on the one before it has the right one there. */
function fits(piece: Piece, phrase: Piece[], text: string): boolean {
  const previous = phrase.at(-1)?.when;
  const said = combine(phrase.map(({ when }) => when));
  const after = text.slice(piece.end, piece.end + 40);
  const words = text.slice(piece.start, piece.end);
  if (piece.trust === "suffix") {
    const startsText = /^(?:to|-)/.test(words) && COUNTED_AFTER.test(after);
    return Boolean(previous?.clock ?? previous?.cron) && !startsText;
  }
  // "Tomorrow at 9 daily standup" happens once.
  if (/^\w+ly$/.test(words) && NOUN_AFTER.test(after)) {
    return (said.delay ?? said.daysAhead ?? said.repeat) === undefined;
  }
  if (piece.trust === "edge") return !previous;
  if (piece.trust === "hour") {
    const beforeDay = /^ +(?:to(?:morrow|night|day)|in the (?:morning|afternoon|evening))/.test(
      after,
    );
    if (!previous) return beforeDay && piece.start === 0;
    return !said.clock && !said.delay && !said.cron && !COUNTED_AFTER.test(after);
  }
  if (piece.trust === "doubtful" && previous) {
    const { part, date, clock, starting } = piece.when;
    if (said.delay?.ms || (clock && said.clock)) return false;
    if (starting) return Boolean(said.repeat);
    // "At 7 morning run" and "tomorrow 2nd dose" end with their text.
    if (part ? said.clock : date && !date.month && said.repeat?.unit !== "month") {
      return !NOUN_AFTER.test(after) || Boolean(date && said.weekdays);
    }
  }
  return true;
}

/** Runs of pieces with nothing but spaces and commas between them. */
function phrasesIn(text: string): Piece[][] {
  const phrases: Piece[][] = [];
  for (const { index } of text.matchAll(STARTS)) {
    const last = phrases.at(-1) ?? [];
    const end = last.at(-1)?.end ?? 0;
    if (index < end) continue;
    const phrase = GAP.test(text.slice(end, index)) ? last : [];
    const piece = piecesAt(text, index).find((candidate) => fits(candidate, phrase, text));
    if (!piece) continue;
    // A length of time with no "in" belongs to the text if a real time follows it.
    if (phrase.length === 0 || phrase[0]?.trust === "edge") phrases.push([piece]);
    else phrase.push(piece);
  }
  for (const phrase of phrases) if (phrase.at(-1)?.when.starting) phrase.pop();
  return phrases.filter((phrase) => phrase.length > 0);
}

/** 2 for what is surely the time, 1 for what will do if nothing better is there, 0 for text. */
function rank(phrase: Piece[], text: string, hasDelay: boolean): number {
  const [first] = phrase;
  if (!first) return 0;
  const [before, after] = [text.slice(0, first.start), text.slice(phrase.at(-1)?.end)];
  const words = text.slice(first.start, first.end);
  const leads = /^[\s,]*(?:(?:please|remind|me|us) +)*$/.test(before);
  const atEdge = leads || /^[\s.!?]*$/.test(after);
  const isSubject = SUBJECT_BEFORE.test(before.slice(-20));
  if (phrase.every(({ trust }) => trust !== "sure")) {
    const ordinalOfNoun = /^\d+(?:st|nd|rd|th)/.test(words) && NOUN_AFTER.test(after);
    if (!atEdge || isSubject || ordinalOfNoun || /first|last/.test(words)) return 0;
    return phrase.length > 1 ||
      (leads && first.trust !== "edge") ||
      (words.includes("/") && !hasDelay)
      ? 2
      : 1;
  }
  if (isSubject) return 1;
  if (phrase.length > 1 || OWN_PREPOSITION.test(words)) return 2;
  if (hasDelay && /^[\d:/.-]+$/.test(words)) return 1;
  return !atEdge && NOUN_AFTER.test(after) ? 1 : 2;
}

/** The time that a folded English text names, if any. */
export function findEnglish(text: string): Found | undefined {
  const phrases = phrasesIn(text);
  const hasDelay = phrases.flat().some(({ when, trust }) => when.delay && trust === "sure");
  const ranks = phrases.map((phrase) => rank(phrase, text, hasDelay));
  const best = Math.max(1, ...ranks);
  const chosen = phrases.filter((_, index) => ranks[index] === best);
  if (chosen.length === 0) return undefined;
  const when = combine(chosen.flat().map((piece) => piece.when));
  const spans = chosen.map((phrase) => ({
    start: phrase[0]?.start ?? 0,
    end: phrase.at(-1)?.end ?? 0,
  }));
  const limited = when.repeat && LIMITED_REPEAT.test(text);
  return { when: limited ? { problem: PROBLEMS.limitedRepeat } : when, spans };
}
