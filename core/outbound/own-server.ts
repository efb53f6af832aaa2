import * as z from "zod";
import { hasPublicHost } from "./public-url.ts";

/** The address of a server that the owner chose, which may be on their own network. */
export const OwnServer = z
  .url({ protocol: /^https?$/, error: "Give an http or https address.", abort: true })
  .max(500)
  .refine((url) => !new URL(url).username && !new URL(url).password, {
    error: "Leave the user name and password out of the address.",
  })
  .refine((url) => new URL(url).protocol === "https:" || !hasPublicHost(new URL(url)), {
    error: "A server on the internet needs https.",
  });

/** A key as it goes into a header. */
export const HeaderValue = z
  .string()
  .trim()
  .regex(/^[ -~]{1,4000}$/, "A key is up to 4,000 plain characters on one line.");
