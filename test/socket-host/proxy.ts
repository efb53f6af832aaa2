import { once } from "node:events";
import { type AddressInfo, connect, createServer, type Socket } from "node:net";
import { onTestFinished } from "vitest";

/** An HTTP CONNECT or SOCKS5 proxy that reaches loopback only, for the length of one test. */
export async function startProxy(scheme: "http" | "socks5") {
  const sockets = new Set<Socket>();
  const proxy = { url: "", ports: [] as number[], isRefusing: false };
  const track = (socket: Socket) => {
    sockets.add(socket.on("error", () => socket.destroy()));
    return socket;
  };

  async function tunnel(client: Socket) {
    const read = async (): Promise<Buffer> => (await once(client, "data"))[0];
    let request = await read();
    if (scheme === "socks5") {
      client.write(Buffer.of(5, 0));
      request = await read();
    }
    if (proxy.isRefusing) {
      client.end(
        scheme === "http"
          ? "HTTP/1.1 403 Forbidden\r\n\r\n"
          : Buffer.of(5, 2, 0, 1, 0, 0, 0, 0, 0, 0),
      );
      return;
    }
    const port =
      scheme === "http"
        ? Number(/^CONNECT 127\.0\.0\.1:(\d+) /.exec(request.toString())![1])
        : request.readUInt16BE(request.length - 2);
    proxy.ports.push(port);
    client.write(
      scheme === "http" ? "HTTP/1.1 200 OK\r\n\r\n" : Buffer.of(5, 0, 0, 1, 0, 0, 0, 0, 0, 0),
    );
    const server = track(connect(port, "127.0.0.1"));
    client.pipe(server).pipe(client);
  }

  const server = createServer((client) => void tunnel(track(client)));
  await once(server.listen(0, "127.0.0.1"), "listening");
  proxy.url = `${scheme}://127.0.0.1:${(server.address() as AddressInfo).port}`;
  const cutAll = () => sockets.forEach((socket) => socket.destroy());
  onTestFinished(() => {
    server.close();
    cutAll();
  });
  return Object.assign(proxy, { cutAll });
}
