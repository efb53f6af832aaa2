import { randomInt } from "node:crypto";
import { createSocket } from "node:dgram";
import { once } from "node:events";
import { createServer, type IncomingMessage, type RequestListener, type Server } from "node:http";
import type { AddressInfo } from "node:net";
import type { Duplex } from "node:stream";
import type { Address } from "../settings.ts";

export interface Listener extends AsyncDisposable {
  port: number;
  /** The origin at which this machine reaches it. */
  url: string;
}

const WILDCARDS: Record<string, string> = { "0.0.0.0": "127.0.0.1", "::": "::1" };

export function loopback(port = 0): Address {
  return { host: "127.0.0.1", port };
}

/** Takes over the connections that `wants` picks. Any other is served as plain HTTP. */
export interface Upgrader {
  wants: (request: IncomingMessage) => boolean;
  take: (request: IncomingMessage, socket: Duplex, head: Buffer) => void;
}

export async function listen(
  address: Address,
  handler?: RequestListener,
  upgrader?: Upgrader,
): Promise<Listener> {
  // Clients must be the ones to close an idle connection, or a request could cross the closing.
  const server: Server = createServer(
    { keepAliveTimeout: 120_000, shouldUpgradeCallback: upgrader?.wants },
    handler,
  ).listen(address);
  const upgraded = new Set<Duplex>();
  if (upgrader) {
    server.on("upgrade", (request, socket, head) => {
      upgraded.add(socket.once("close", () => upgraded.delete(socket)));
      upgrader.take(request, socket, head);
    });
  }
  await once(server, "listening");
  const bound = server.address() as AddressInfo;
  const host = WILDCARDS[bound.address] ?? bound.address;
  return {
    port: bound.port,
    url: `http://${host.includes(":") ? `[${host}]` : host}:${bound.port}`,
    async [Symbol.asyncDispose]() {
      const closed = once(server.close(), "close");
      server.closeAllConnections();
      for (const socket of upgraded) socket.destroy();
      await closed;
    },
  };
}

/**
 * A port for a child to bind, when others must know it before the child starts. It is below the
 * range that outgoing connections take theirs from, so none can take it meanwhile. This process
 * holds the UDP port of the same number until it ends, which keeps another Errand from picking it.
 */
export async function freePort(): Promise<number> {
  for (;;) {
    const address = loopback(randomInt(20_000, 32_000));
    const claim = createSocket("udp4").unref();
    try {
      await once(claim.bind(address.port, address.host), "listening");
      const listener = await listen(address);
      await listener[Symbol.asyncDispose]();
      return listener.port;
    } catch (error) {
      claim.close();
      if (!(error instanceof Error && "code" in error && error.code === "EADDRINUSE")) throw error;
    }
  }
}
