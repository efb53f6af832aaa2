/** What happens in a chat when someone outside its conversation takes a hand. */
import type { HumanEvent, ReleaseEvent, SteerEvent } from "../../core/delivery.ts";
import type { Parts } from "./parts.ts";

export function steer(parts: Parts, { isHushed }: SteerEvent): void {
  if (isHushed) hush(parts);
  else parts.guard.clear();
}

/** A person has written in the assistant's place. What it was about to say is dropped. */
export function stepIn(parts: Parts, seq: number, event: HumanEvent): void {
  hush(parts);
  if (!event.isSent) return parts.inbox.queue(seq, event);
  const { text, at, ref, speaker } = event;
  parts.chronicle.add({ from: "human", text, at, ref, name: speaker.name, person: speaker.id });
  noteHuman(parts, { ...event, seq });
}

export function noteHuman(parts: Parts, event: HumanEvent & { seq: number }): void {
  parts.noteForModel(event, "a person on your side wrote this to them, in your place", event.text);
}

/** Held messages take new places in the inbox, since turns must begin in the order of their numbers. */
export function release(
  { inbox, chronicle }: Parts,
  { isAllowed }: Pick<ReleaseEvent, "isAllowed">,
): void {
  for (const { seq, ...event } of inbox.waiting("held")) {
    inbox.finish(seq);
    const place = isAllowed ? inbox.register(`released/${event.key}`) : undefined;
    if (place === undefined) chronicle.drop(event.ref);
    else inbox.queue(place, { ...event, isHeld: false });
  }
}

function hush({ turns, outbox }: Parts): void {
  turns.hush();
  outbox.withdrawReplies();
}
