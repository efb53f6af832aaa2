import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { buffer } from "node:stream/consumers";

export type Handler = (
  request: IncomingMessage,
  body: string,
  response: ServerResponse,
  bytes: Buffer,
) => Promise<void>;

export interface Loopback {
  origin: string;
  close: () => Promise<void>;
}

/** Serves on a free loopback port. An error in `handle` is left unhandled, to fail the test. */
export async function serve(handle: Handler): Promise<Loopback> {
  const server = createServer((request, response) => {
    void buffer(request).then(
      (bytes) => handle(request, bytes.toString(), response, bytes),
      // The client went away before it had sent the whole request.
      () => response.destroy(),
    );
  });
  // Closing an idle connection races with a client that reuses it.
  server.keepAliveTimeout = 0;
  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    origin: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    close: async (): Promise<void> => {
      const closed = once(server.close(), "close");
      server.closeAllConnections();
      await closed;
    },
  };
}

export function sendJson(
  response: ServerResponse,
  status: number,
  body: unknown,
  headers: Record<string, string> = {},
): void {
  response.writeHead(status, { "content-type": "application/json", ...headers });
  response.end(JSON.stringify(body));
}
