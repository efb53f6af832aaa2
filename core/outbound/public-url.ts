import ipaddr from "ipaddr.js";
import { Refusal } from "../refusal.ts";
import { PRIVATE_RANGES } from "../wire/private-ranges.ts";

const LOCAL_NAME = /^[^.]*$|\.(?:localhost|localdomain|local|internal|lan|home|corp|arpa)$/;

/** Sends one request, to a public address only, and follows no redirect. */
export type PublicFetch = (url: string | URL, init?: RequestInit) => Promise<Response>;

/** A way out that refuses to connect to a private address, whatever a name resolves to. */
export interface PublicNetwork {
  fetch(url: string, init: RequestInit): Promise<Response>;
}

/** Goes by spelling alone. The URL parser has already made an address of `0x7f.1` and its kin. */
export function hasPublicHost({ hostname }: URL): boolean {
  const host = hostname.replace(/^\[|\]$|\.{1,9}$/g, "");
  if (!ipaddr.isValid(host)) return !LOCAL_NAME.test(host) && !/^\.|\.\.|\.$/.test(host);
  const address = ipaddr.parse(host);
  return !PRIVATE_RANGES.some((cidr) => {
    const range = ipaddr.parseCIDR(cidr);
    return range[0].kind() === address.kind() && address.match(range);
  });
}

/** Its refusals never quote the URL, which may have come from outside. */
export function publicUrl(written: string | URL): URL {
  const url = URL.parse(written);
  if (!url || !/^https?:$/.test(url.protocol))
    throw new Refusal("invalid", "That is not an http or https address.");
  if (url.username || url.password)
    throw new Refusal("invalid", "An address may not hold a user name or password.");
  if (!hasPublicHost(url))
    throw new Refusal("forbidden", "That leads to a private or local address, which I never open.");
  return url;
}

/** For every URL that the owner did not configure. */
export function fetchOver(network: PublicNetwork): PublicFetch {
  return async (url, init) => network.fetch(publicUrl(url).href, { ...init, redirect: "manual" });
}
