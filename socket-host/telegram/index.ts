import { TelegramLink } from "../../channels/telegram/wire.ts";
import type { HostChannel } from "../channel.ts";
import { BotLink } from "./link.ts";

export const channel: HostChannel<TelegramLink> = {
  settings: TelegramLink,
  open: async (context) => new BotLink(context),
};
