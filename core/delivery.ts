/** What a workspace and its chats tell each other. */
import type { Route } from "./channel.ts";
import type { Actor, Role } from "./policy/actor.ts";
import type { Command } from "./policy/addressing.ts";
import type { Reason } from "./policy/admission.ts";
import type { Said } from "./turn/entries.ts";

export interface Speaker {
  id: string;
  name: string;
  /** The address that they wrote from. */
  address: string;
  timezone: string;
  /** As it was on arrival, if they had one. Anything that matters asks afresh. */
  role?: Role;
}

interface Spoken {
  key: string;
  ref: string;
  at: number;
  speaker: Speaker;
  agent: string;
  channel: string;
  isInGroup: boolean;
}

export interface MessageEvent extends Spoken, Omit<Said, "role" | "label"> {
  kind: "message";
  /** False for what is kept only as context. */
  wantsAnswer: boolean;
}

export interface CommandEvent extends Spoken, Command {
  kind: "command";
}

/** An edit, or without `text` a deletion, of the speaker's earlier message `target`. */
export interface RevisionEvent extends Spoken {
  kind: "revision";
  target: string;
  text?: string;
  wantsAnswer: boolean;
}

/** Fixed Markdown to send. */
export interface NoticeEvent {
  kind: "notice";
  key: string;
  text: string;
}

export type ChatEvent = MessageEvent | CommandEvent | RevisionEvent | NoticeEvent;

/** What a workspace says of one speaker in one chat, right now. */
export interface Clearance {
  /** Absent if they are no longer heard there. */
  actor?: Actor;
  /** Absent if nothing may be sent there. */
  route?: Route;
}

/** News for the owner. A topic is raised at most once in `quietMs`. */
export interface Alert {
  topic: string;
  text: string;
  quietMs: number;
}

/** A chat queues these with the writes that cause them. Each may arrive more than once. */
export type Report =
  | { kind: "decision"; key: string; reason: Reason; sender?: string }
  /** `{chat}` in the text becomes the chat's name. */
  | ({ kind: "alert" } & Alert);
