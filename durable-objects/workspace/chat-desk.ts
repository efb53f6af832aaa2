import { RpcTarget } from "cloudflare:workers";
import type { Clearance, Report } from "../../core/delivery.ts";
import type { ModelTarget } from "../../core/model/types.ts";
import { literal } from "../../core/reply/literal.ts";
import type { Settlement } from "../../core/turn/ask.ts";
import type { Persona } from "../../core/turn/prompt.ts";
import type { Ticket } from "../../features/budget/budget.ts";
import type { Parts } from "./parts.ts";

/** All that a turn needs from its workspace. */
export interface Brief extends Clearance {
  persona: Persona;
  targets: ModelTarget[];
  /** The facts in the speaker's reach that bear on the question. */
  notes: string;
  /** How long the speaker's rate makes the turn wait. */
  waitMs: number;
}

/** What a workspace does for its chats. */
export class ChatDesk extends RpcTarget {
  constructor(private readonly parts: Parts) {
    super();
  }

  brief(chat: string, person: string, question: string, isPaced: boolean): Brief {
    const { access, directory, models, people, memory } = this.parts;
    const { id, name, instructions } = access.agentOf(directory.get(chat));
    const clearance = access.clear(chat, person);
    const { actor } = clearance;
    const abilities = actor ? this.parts.grantors.map((it) => it.promptFor?.(actor) ?? "") : [];
    return {
      ...clearance,
      persona: { name, instructions, abilities },
      targets: models.targetsFor(id),
      notes: clearance.actor ? memory.notesFor(clearance.actor, question) : "",
      waitMs: isPaced ? people.pace(person) : 0,
    };
  }

  /** Also says whether the reply may still go, so that a revocation stops work in flight. */
  async settle(
    chat: string,
    person: string,
    ticket: Ticket,
    { usage, failure, isAnswered }: Settlement,
  ): Promise<Clearance> {
    const { budget, models, access } = this.parts;
    await budget.settle(ticket, usage);
    if (isAnswered ?? failure) models.noteOutcome(ticket.model, failure);
    return access.clear(chat, person);
  }

  report(chatId: string, reports: Report[]): void {
    const { directory, decisions, alerts, names, audit, timekeeper } = this.parts;
    const chat = directory.get(chatId);
    if (!chat) return;
    for (const report of reports) {
      switch (report.kind) {
        case "alert":
          alerts.raise({
            ...report,
            text: report.text.replace("{chat}", () => literal(names.nameOf(chatId))),
          });
          break;
        case "bounce":
          alerts.bounce(chat, report.key, report.text);
          break;
        case "audit":
          audit.record(report.entry);
          break;
        case "withdrawal":
          this.parts.approvals.withdraw(chatId, report.calls);
          break;
        case "job":
          timekeeper.record(report.run, report.failure);
          break;
        case "decision": {
          const { key, reason, sender } = report;
          const { connection, address } = chat;
          decisions.record(`${key}/${reason}`, {
            at: Date.now(),
            connection,
            chat: address,
            sender,
            reason,
          });
        }
      }
    }
  }
}
