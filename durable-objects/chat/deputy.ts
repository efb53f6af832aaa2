import type { Proposal } from "../../core/action/execute.ts";
import { type CallRecord, perform } from "../../core/action/perform.ts";
import type { VerdictEvent } from "../../core/delivery.ts";
import { literal } from "../../core/reply/literal.ts";
import { unsureOf } from "../../core/turn/final-reply.ts";
import { quoted } from "../../features/approvals/wording.ts";
import type { Chore } from "../../features/chore.ts";
import type { Waiting } from "./inbox.ts";
import { ACTIONS, type Parts } from "./parts.ts";

/** A verdict in the inbox carries the journal of its actions. */
type Journalled = Waiting<VerdictEvent> & { journal?: CallRecord[] };

/** Carries out approved actions, each once and with its asker's rights as they are now. */
export class Deputy implements Chore {
  constructor(private readonly parts: Parts) {}

  due(): number | undefined {
    return this.parts.inbox.head("verdict") === undefined ? undefined : 0;
  }

  async work(): Promise<void> {
    const [event]: Journalled[] = this.parts.inbox.waiting("verdict", 1);
    if (!event) return;
    const { workspace, id, inbox } = this.parts;
    const { actor, route } = await workspace.access.clear(id, event.speaker.id);
    const { seq, code, verdict, proposals, journal = [] } = event;
    const index = journal.filter(({ state }) => state !== "started").length;
    const proposal = verdict === "approved" ? proposals[index] : undefined;
    if (actor && proposal) {
      const request = this.parts.requestFor(seq, actor, proposal.at);
      await perform(
        ACTIONS.find(({ name }) => name === proposal.action),
        () => proposal.input,
        { ...request, id: proposal.id, chosenBy: "model", approval: code },
        {
          record: journal[index],
          write: (record) =>
            inbox.queue(seq, {
              ...event,
              journal: [...journal.slice(0, index), record],
            } as VerdictEvent),
        },
      );
      return;
    }

    const report = reportOn(event);
    if (route) this.parts.outbox.say(route, report, { isUnprompted: verdict === "expired" });
    this.parts.noteForModel(
      event,
      "how the request for approval ended, which they have been told",
      report,
      journal.some(({ isOutside }) => isOutside),
    );
  }
}

function reportOn({ verdict, proposals, journal = [] }: Journalled): string {
  const all = quoted(proposals.map(({ preview }) => preview));
  if (verdict === "denied") return "Denied. I have done none of it.";
  if (verdict === "expired")
    return `Nobody answered within 24 hours, so I have not done this:\n\n${all}`;
  return proposals.map((proposal, index) => outcomeOf(proposal, journal[index])).join("\n\n");
}

function outcomeOf({ preview }: Proposal, record: CallRecord | undefined): string {
  const what = `\n\n${quoted([preview])}`;
  if (!record) return `Not done, because whoever asked for it no longer may:${what}`;
  if (record.state === "done") return record.said || `Done:${what}`;
  if (record.state === "refused") return `Not done. ${literal(record.result ?? "")}${what}`;
  return unsureOf("the action below") + what;
}
