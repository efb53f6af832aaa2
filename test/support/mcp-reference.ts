import { createRequire } from "node:module";
import { freePort } from "../../cli/stack/listen.ts";
import type { Installation } from "./installation.ts";

const require = createRequire(import.meta.url);
const REFERENCE = require.resolve("@modelcontextprotocol/server-everything/dist/index.js");
/** The reference server would otherwise listen on every interface. */
const ON_LOOPBACK = `data:text/javascript,
  import { Server } from "node:net";
  const { listen } = Server.prototype;
  Server.prototype.listen = function (port, done) {
    return listen.call(this, port, "127.0.0.1", done);
  };`;

/** Starts MCP's official reference server, which ends with the installation. Gives its URL. */
export async function startReferenceServer(errand: Installation): Promise<string> {
  const port = await freePort();
  const command = [process.execPath, "--import", ON_LOOPBACK, REFERENCE, "streamableHttp"];
  await errand.spawn(command, { PORT: String(port) }).untilPrinted("listening");
  return `http://127.0.0.1:${port}/mcp`;
}
