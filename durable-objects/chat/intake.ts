import { TERMINAL } from "../../channels/terminal/index.ts";
import type { ChatEvent, CommandEvent, MessageEvent, RevisionEvent } from "../../core/delivery.ts";
import { HOUR } from "../../core/time/wait.ts";
import { hasChanged } from "../../core/turn/entries.ts";
import type { Parts } from "./parts.ts";

/** Far more than any backlog or burst of forwarded messages. */
const MAX_WAITING = 1000;

const DELETED = "(deleted by its sender)";

/** Stores events once each. It waits for nothing, so all of it is one durable write. */
export function takeIn(parts: Parts, events: ChatEvent[]): void {
  const { inbox, turns, outbox } = parts;
  for (const event of events) {
    const seq = inbox.register(event.key);
    if (seq === undefined) continue;
    if (event.kind === "notice") inbox.queue(seq, event);
    else if (event.kind === "revision") revise(parts, seq, event);
    else queueSpoken(parts, seq, event);
    if (event.kind !== "notice") outbox.hurry();
  }
  turns.absorb();
}

function queueSpoken(parts: Parts, seq: number, event: MessageEvent | CommandEvent): void {
  const { inbox, guard, reports } = parts;
  const { key, speaker } = event;
  if (event.kind === "message" && !event.wantsAnswer) return inbox.queue(seq, event);

  if (inbox.size >= MAX_WAITING && !(event.kind === "command" && event.name === "stop")) {
    reports.decision(key, "flood", speaker.address);
    const text = "That is more than I can take at once, so I have skipped the newest messages.";
    const notice = inbox.register(`flood/${Math.floor(Date.now() / HOUR)}`);
    if (notice !== undefined) inbox.queue(notice, { kind: "notice", key, text });
    return;
  }
  // Only a program of the person's own can be at the other end of the terminal.
  if (event.channel === TERMINAL || guard.allows(event)) return inbox.queue(seq, event);
  reports.decision(key, "loop", speaker.address);
  if (event.kind === "message") inbox.queue(seq, { ...event, wantsAnswer: false });
}

/** Applies an edit or a deletion to its target, wherever that has got to. */
function revise(parts: Parts, seq: number, revision: RevisionEvent): void {
  const { inbox, transcript, turns } = parts;
  const { target, text, ...spoken } = revision;
  // In a private chat there is one sender, even if they were once known as two people.
  const author = spoken.isInGroup ? spoken.speaker.id : undefined;
  const versions = transcript.withRef(target, author);
  for (const { seq: at, entry } of versions) {
    const { note: _, quote: _quote, ...bare } = { note: "", quote: "", ...entry };
    transcript.replace(at, text === undefined ? { ...bare, text: DELETED } : { ...entry, text });
  }

  const waiting = inbox
    .waiting("turn")
    .find(({ ref, speaker }) => ref === target && (!author || speaker.id === author));
  if (waiting) {
    if (text === undefined) return inbox.finish(waiting.seq);
    const wantsAnswer = waiting.wantsAnswer || spoken.wantsAnswer;
    return inbox.queue(waiting.seq, { ...waiting, text, wantsAnswer });
  }

  const latest = versions.at(-1);
  if (latest && turns.reconsider(latest, text === undefined)) return;
  if (text === undefined || text === latest?.entry.text || !spoken.wantsAnswer) return;
  const message: MessageEvent = { ...spoken, kind: "message", ref: target, text };
  // An edit that addresses the assistant for the first time is simply a question.
  if (latest?.kind !== "said") return queueSpoken(parts, seq, message);

  const wasActedOn = versions.some(({ turn }) =>
    hasChanged(transcript.of(turn).map((it) => it.entry)),
  );
  const isLatest = latest.turn === transcript.lastAsked()?.turn;
  if (!wasActedOn && !isLatest) return;
  const note = wasActedOn
    ? `an edit of ${JSON.stringify(latest.entry.text.slice(0, 500))}, which you already acted on: ` +
      "offer to amend that, and do nothing yet"
    : "an edit of their message that you already answered";
  queueSpoken(parts, seq, { ...message, note, amends: wasActedOn });
}
