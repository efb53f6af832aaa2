/**
 * What the Worker and the socket host say about Telegram. The host's events are Telegram's own
 * updates, unchanged. Two calls, under `/connections/{id}`, used only behind a proxy:
 *
 *   /call   TelegramCall → Telegram's own status and body; 503 with no body if the request
 *                          certainly never left, 504 with no body if it may have
 *   /download   TelegramDownload → the same, for a file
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
  /** `data` is the bytes, in base64url. */
  upload: z
    .object({ field: z.string(), name: z.string(), mime: z.string(), data: z.string() })
    .optional(),
});
export type TelegramCall = z.infer<typeof TelegramCall>;

/** `path` is the `file_path` that `getFile` gave. */
export const TelegramDownload = z.object({ path: z.string().regex(/^[\w-]+\/[\w-][\w.-]*$/) });
export type TelegramDownload = z.infer<typeof TelegramDownload>;

export interface Upload {
  /** The parameter that it is the value of. */
  field: string;
  name: string;
  mime: string;
  bytes: Uint8Array;
}

/** A call with a file is multipart, and its other parameters are JSON unless they are text. */
export function formOf(params: object, { field, name, mime, bytes }: Upload): FormData {
  const form = new FormData();
  for (const [key, value] of Object.entries(params)) {
    if (value !== undefined)
      form.set(key, typeof value === "string" ? value : JSON.stringify(value));
  }
  form.set(field, new Blob([bytes as Uint8Array<ArrayBuffer>], { type: mime }), name);
  return form;
}
