import { type Fetched, tooLarge } from "../core/fetch-bytes.ts";
import { Refusal } from "../core/refusal.ts";

/** The file in a download's answer, or the refusal that its status stands for. */
export function downloaded({ status, bytes }: Fetched, maxBytes: number): Uint8Array {
  if (status === 200) return bytes;
  throw downloadRefusal(status, maxBytes);
}

export function downloadRefusal(status: number, maxBytes: number): Refusal {
  if (status === 413) return tooLarge(maxBytes);
  if (status === 422) return new Refusal("invalid", "It arrived damaged.");
  if (status === 429 || status >= 500) return new Refusal("unavailable", "The download failed.");
  return new Refusal("gone", "It has expired. Send it again.");
}
