import { getCACertificates } from "node:tls";
import { PRIVATE_RANGES } from "../../core/wire/private-ranges.ts";

/**
 * Backs the Worker's `PUBLIC_WEB` binding. workerd checks the address of each connection as it
 * makes it, so no DNS answer can lead a request to this machine or its network.
 */
export function publicNetwork(): { network: object } {
  const tlsOptions = { trustBrowserCas: true, trustedCertificates: getCACertificates("extra") };
  return { network: { allow: ["public"], deny: PRIVATE_RANGES, tlsOptions } };
}
