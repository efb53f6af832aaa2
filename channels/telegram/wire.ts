/**
 * What the Worker and the socket host say about Telegram. The host's events are Telegram's own
 * updates, unchanged. One call, under `/connections/{id}`, used only behind a proxy:
 *
 *   /call   TelegramCall → Telegram's own status and body; 503 with no body if the request
 *                          certainly never left, 504 with no body if it may have
 */
import * as z from "zod";

export const TelegramLink = z.object({
  channel: z.literal("telegram"),
  token: z.string(),
  apiRoot: z.url(),
  /** The host registers this. Without it, or if Telegram refuses the address, the host polls. */
  webhook: z.object({ url: z.url(), secret: z.string() }).optional(),
});
export type TelegramLink = z.infer<typeof TelegramLink>;

export const ALLOWED_UPDATES = ["message", "edited_message", "callback_query"] as const;

export const TelegramCall = z.object({
  method: z.string().regex(/^\w+$/),
  params: z.record(z.string(), z.unknown()),
});
export type TelegramCall = z.infer<typeof TelegramCall>;
