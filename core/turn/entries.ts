import type { AssistantMessage, Message } from "../model/types.ts";

/** Something that a person wrote. */
export interface Said {
  role: "user";
  text: string;
  /** When it was sent, and in a group by whom. */
  label: string;
  quote?: { name: string; text: string };
  forwarded?: boolean;
  /** What the runtime has to add, such as that the message arrived late. */
  note?: string;
  /** It corrects a message that was already acted on, so its turn may offer but not act. */
  amends?: boolean;
}

/** The journal of one tool call. "started" is written before it runs, and replaced afterwards. */
export interface CallRecord {
  state: "started" | "done" | "unknown";
  /** Whether it does more than read. */
  changes: boolean;
  result?: string;
}

/** One answer of the model. Its calls' results live in it, so nothing can separate the two. */
export interface Step extends AssistantMessage {
  journal: CallRecord[];
  isCutShort?: boolean;
}

export type Entry = Said | Step;

const NOT_RUN = "Not run: the turn ended first.";
const UNKNOWN = "Interrupted: it may or may not have happened. Do not repeat it unless asked to.";

/** Every call gets a result here, whatever became of it, so a provider never sees half a pair. */
export function toMessages(entries: Entry[]): Message[] {
  return entries.flatMap((entry): Message[] => {
    if (entry.role === "user") return [{ role: "user", text: spell(entry) }];
    if (!entry.text && entry.calls.length === 0) return [];
    const results = entry.calls.map((_, index): Message => {
      const record = entry.journal[index];
      return { role: "tool", text: record ? (record.result ?? UNKNOWN) : NOT_RUN };
    });
    return [entry, ...results];
  });
}

export function hasChanged(entries: Entry[]): boolean {
  return entries.some(
    (entry) => "journal" in entry && entry.journal.some(({ changes }) => changes),
  );
}

function spell({ label, note, quote, forwarded, text }: Said): string {
  const remarks = [
    label,
    note,
    forwarded && "forwarded, so not the sender's own words",
    quote && `replying to ${quote.name}: ${JSON.stringify(quote.text)}`,
  ];
  // A line of the message cannot pass for the label of another.
  const body = text.replace(/^(?=\s{0,8}\[\w{3} \d{4}-)/gm, "\\");
  return `[${remarks.filter(Boolean).join("; ")}]\n${body}`;
}
