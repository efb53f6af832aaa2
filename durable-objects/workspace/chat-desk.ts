import { RpcTarget } from "cloudflare:workers";
import type { Clearance, Report } from "../../core/delivery.ts";
import type { ModelTarget, Usage } from "../../core/model/types.ts";
import { escapeMarkdown } from "../../core/reply/escape.ts";
import type { Persona } from "../../core/turn/prompt.ts";
import type { Ticket } from "../../features/budget/budget.ts";
import type { Parts } from "./parts.ts";

/** All that a turn needs from its workspace. */
export interface Brief extends Clearance {
  persona: Persona;
  target?: ModelTarget;
  /** How long the speaker's rate makes the turn wait. */
  waitMs: number;
}

/** What a workspace does for its chats. */
export class ChatDesk extends RpcTarget {
  constructor(private readonly parts: Parts) {
    super();
  }

  brief(chat: string, person: string, isNewTurn: boolean): Brief {
    const { access, directory, models, people } = this.parts;
    const { name, instructions } = access.agentOf(directory.get(chat));
    return {
      ...access.clear(chat, person),
      persona: { name, instructions },
      target: models.target(),
      waitMs: isNewTurn ? people.pace(person) : 0,
    };
  }

  reserve(most: Usage): Promise<Ticket | undefined> {
    return this.parts.budget.reserve(most);
  }

  /** Also says whether the reply may still go, so that a revocation stops work in flight. */
  settle(chat: string, person: string, ticket: Ticket, usage: Usage | undefined): Clearance {
    this.parts.budget.settle(ticket, usage);
    return this.parts.access.clear(chat, person);
  }

  report(chatId: string, reports: Report[]): void {
    const { directory, decisions, alerts, access } = this.parts;
    const chat = directory.get(chatId);
    if (!chat) return;
    for (const report of reports) {
      if (report.kind === "alert") {
        const name = escapeMarkdown(access.nameOf(chatId));
        alerts.raise({ ...report, text: report.text.replace("{chat}", () => name) });
      } else {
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
