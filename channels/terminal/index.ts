import * as z from "zod";
import type { Channel, Inbound } from "../../core/channel.ts";
import { newId } from "../../core/ids.ts";
import { dialect } from "./dialect.ts";

/** The channel's name, and the id of its one connection. */
export const TERMINAL = "terminal";

export const TerminalMessage = z.strictObject({
  id: z.string().min(1).max(128).describe("Chosen by the caller. A repeat is ignored."),
  text: z.string().trim().min(1).max(65_536),
});

const Authenticated = TerminalMessage.extend({ person: z.string() });

/** `errand chat`. It fetches replies from the chat's outbox, so sending has nothing left to do. */
export function terminal(): Channel {
  return {
    name: TERMINAL,
    title: "the terminal",
    dialect,
    traits: { maxLength: 65_536, deduplicates: true },
    newMessageId: newId,
    send: () => Promise.resolve({ status: "sent" }),

    receive(payload): Inbound {
      const { id, text, person } = Authenticated.parse(payload);
      return {
        key: id,
        ref: id,
        at: Date.now(),
        chat: { addresses: [person], audience: "person" },
        sender: { addresses: [person], person },
        body: { kind: "message", text },
      };
    },
  };
}
