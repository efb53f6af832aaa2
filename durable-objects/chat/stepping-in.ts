/** What happens in a chat when someone outside its conversation takes a hand. */
import type { HumanEvent, ReleaseEvent, SteerEvent } from "../../core/delivery.ts";
import type { Waiting } from "./inbox.ts";
import type { Parts } from "./parts.ts";

type Release = Pick<ReleaseEvent, "upTo" | "isAllowed">;

export function steer(parts: Parts, { isHushed }: SteerEvent): void {
  if (isHushed) hush(parts);
  else parts.guard.clear();
}

/** A person has written in the assistant's place. What it was about to say is dropped. */
export function stepIn(parts: Parts, seq: number, event: HumanEvent): void {
  if (!event.isAutomatic) hush(parts);
  if (!event.isSent) return parts.inbox.queue(seq, event);
  const { text, at, ref, speaker, isAutomatic } = event;
  const name = isAutomatic ? "Automatic message" : speaker.name;
  parts.chronicle.add({ from: "human", text, at, ref, name, person: speaker.id });
  noteHuman(parts, { ...event, seq });
}

/** It keeps its place in the inbox, and its id, so that it can be edited and deleted. */
export function noteHuman({ inbox }: Parts, { seq, ...event }: Waiting<HumanEvent>): void {
  const note = event.isAutomatic
    ? "your side's app sent them this automatically"
    : "a person on your side wrote this to them, in your place";
  // A stranger's messages came first, and must stay so.
  const isHeld = inbox.head("held") !== undefined;
  inbox.queue(seq, { ...event, kind: "message", note, wantsAnswer: false, isHeld });
}

/** The word on a stranger is kept, since it can overtake their last message. */
export function decide(parts: Parts, { upTo, isAllowed }: Release): void {
  parts.store.kv.put("release", { upTo, isAllowed });
  release(parts, isAllowed);
}

export function applyDecision(parts: Parts, heard: number): void {
  const decided = parts.store.kv.get<Release>("release");
  if (decided && heard <= decided.upTo) release(parts, decided.isAllowed);
}

/** Held messages take new places in the inbox, since turns must begin in the order of their numbers. */
export function release({ inbox, chronicle, files }: Parts, isAllowed: boolean): void {
  for (const { seq, ...event } of inbox.waiting("held")) {
    inbox.finish(seq);
    const place = isAllowed ? inbox.register(`released/${event.key}`) : undefined;
    if (!isAllowed && event.ref) files.dropWith(event.ref, undefined);
    if (place === undefined) chronicle.drop(event.ref);
    else inbox.queue(place, { ...event, isHeld: false });
  }
}

export function hush({ controls, outbox }: Parts): void {
  controls.hush();
  outbox.withdrawReplies();
}
