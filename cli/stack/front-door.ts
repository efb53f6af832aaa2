/**
 * The public port. It forwards HTTP rather than bytes because workerd's socket also obeys
 * Miniflare: MF-* headers forge `request.cf`, and CONNECT opens RPC to the Worker's handlers.
 */
import {
  Agent,
  type IncomingHttpHeaders,
  type IncomingMessage,
  request,
  type ServerResponse,
} from "node:http";
import { pipeline } from "node:stream";
import type { Address } from "../settings.ts";
import { messageOf } from "../terminal/output.ts";
import { listen, type Listener, loopback } from "./listen.ts";

const NOT_FORWARDED = /^(mf-.*|connection|keep-alive|upgrade|expect)$/;
const RESTARTING = JSON.stringify({
  error: { code: "unavailable", message: "Errand is restarting. Try again in a moment." },
});

// workerd closes a connection after five idle seconds, so ours are dropped sooner.
const agent = new Agent({ keepAlive: true, timeout: 2000 });

/** Binds at once, and holds every request until the Worker's port is given. */
export async function openFrontDoor(
  address: Address,
  workerPort: Promise<number>,
): Promise<Listener> {
  try {
    return await listen(address, (incoming, outgoing) => {
      void workerPort.then((port) => forward(incoming, outgoing, port));
    });
  } catch (error) {
    const isTaken = error instanceof Error && "code" in error && error.code === "EADDRINUSE";
    throw new Error(
      isTaken
        ? `Port ${address.port} is in use by another program. Stop that program, or set another PORT.`
        : `Errand cannot listen on ${address.host}, port ${address.port} (${messageOf(error)}). Check HOST and PORT.`,
    );
  }
}

function forward(incoming: IncomingMessage, outgoing: ServerResponse, port: number): void {
  if (outgoing.destroyed) return;
  // Cloudflare sets this header itself, so the Worker may trust it.
  const headers = {
    ...forwardable(incoming.headers),
    "cf-connecting-ip": incoming.socket.remoteAddress ?? "",
  };
  const upstream = request({
    ...loopback(port),
    agent,
    method: incoming.method,
    path: incoming.url,
    headers,
  });
  upstream.on("response", (response) => {
    outgoing.writeHead(Number(response.statusCode), forwardable(response.headers));
    pipeline(response, outgoing, (error) => error && upstream.destroy());
  });
  upstream.on("error", () => {
    if (!outgoing.headersSent)
      outgoing.writeHead(503, { "content-type": "application/json" }).end(RESTARTING);
  });
  // The Worker may answer without reading the whole body.
  upstream.on("close", () => incoming.unpipe(upstream).resume());
  outgoing.on("close", () => upstream.destroy());
  incoming.pipe(upstream);
}

function forwardable(headers: IncomingHttpHeaders): IncomingHttpHeaders {
  return Object.fromEntries(Object.entries(headers).filter(([name]) => !NOT_FORWARDED.test(name)));
}
