import { WhatsAppLink } from "../../channels/whatsapp/wire.ts";
import type { HostChannel } from "../channel.ts";
import { agentFor } from "../http-client.ts";
import { NumberLink } from "./link.ts";
import { TABLES } from "./tables.ts";

// libsignal prints whole sessions, private keys included. The host's own log uses `console.log`.
for (const method of ["info", "warn", "error"] as const) console[method] = () => {};

export const channel: HostChannel<WhatsAppLink> = {
  settings: WhatsAppLink,
  async open(context) {
    const proxy = context.config.env.WHATSAPP_PROXY_URL;
    const agent = await agentFor(new URL("https://whatsapp.net"), proxy);
    context.signal.throwIfAborted();
    context.database.define(TABLES);
    return new NumberLink(context, agent);
  },
};
