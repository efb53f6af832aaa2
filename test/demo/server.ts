/** Serves the pretend phone's page, and joins it to the phones. */
import type { IncomingMessage, ServerResponse } from "node:http";
import { basename, extname, join } from "node:path";
import { json } from "node:stream/consumers";
import { build } from "esbuild";
import * as z from "zod";
import { listen, type Listener, loopback } from "../../cli/stack/listen.ts";
import { messageOf } from "../../cli/terminal/output.ts";
import { CHATS, MAX_TEXT_LENGTH, SPEAKERS, type View } from "./cast.ts";
import type { Stage } from "./stage.ts";

/** Beside Errand's own 8787, which stays free for a real installation. */
const USUAL_PORT = 8788;
const MAX_BODY_BYTES = 8 * MAX_TEXT_LENGTH;

const TYPES: Record<string, string> = {
  ".html": "text/html; charset=utf-8",
  ".js": "text/javascript; charset=utf-8",
  ".css": "text/css; charset=utf-8",
  ".svg": "image/svg+xml",
  ".woff2": "font/woff2",
};

const Draft = z
  .strictObject({
    chat: z.enum(CHATS),
    from: z.string(),
    text: z.string().trim().min(1).max(MAX_TEXT_LENGTH),
  })
  .refine(({ chat, from }) => SPEAKERS[chat].some(({ name }) => name === from), {
    error: "That person is not in that chat.",
  });

export async function servePage(stage: Stage, parts: AsyncDisposableStack): Promise<Listener> {
  const files = await buildPage();

  async function handle(request: IncomingMessage, response: ServerResponse) {
    const { method, url, headers } = request;
    // Another site must not reach the demo, by a name that resolves here or by a form.
    if (!/^(127\.0\.0\.1|localhost|\[::1\])(:\d+)?$/.test(headers.host ?? "")) {
      return refuse(response, 403, "The demo answers only at 127.0.0.1 or localhost.");
    }
    if (method !== "GET" && headers.origin !== `http://${headers.host}`) {
      return refuse(response, 403, "The demo takes posts only from its own page.");
    }
    const route = `${method} ${url!.split("?")[0]}`;
    if (route === "GET /view") return streamView(stage, response);
    if (route === "POST /messages") return send(stage, request, response);
    if (route === "POST /dashboard") return openDashboard(stage, request, response);
    const name = route === "GET /" ? "index.html" : route.replace("GET /", "");
    if (!files.has(name)) return refuse(response, 404, "There is no such page.");
    response.writeHead(200, {
      "content-type": TYPES[extname(name)],
      "content-security-policy": "default-src 'self'; base-uri 'none'; frame-ancestors 'none'",
    });
    response.end(files.get(name));
  }

  const listenAt = (port: number) =>
    listen(loopback(port), (request, response) => {
      handle(request, response).catch((error) =>
        refuse(response, error instanceof SyntaxError ? 400 : 500, messageOf(error)),
      );
    });
  const listener = await listenAt(USUAL_PORT).catch((error) => {
    if (error.code !== "EADDRINUSE") throw error;
    return listenAt(0);
  });
  return parts.use(listener);
}

async function buildPage() {
  const page = join(import.meta.dirname, "page");
  const { outputFiles } = await build({
    entryPoints: ["index.html", "page.tsx", "page.css", "../../../web/icon.svg"],
    absWorkingDir: page,
    outdir: page,
    entryNames: "[name]",
    loader: { ".html": "copy", ".svg": "copy", ".woff2": "file" },
    bundle: true,
    format: "esm",
    write: false,
  });
  return new Map(outputFiles.map(({ path, contents }) => [basename(path), contents]));
}

function refuse(response: ServerResponse, status: number, reason: string) {
  response.writeHead(status, { "content-type": "text/plain; charset=utf-8" }).end(reason);
}

function streamView({ phones, model, signIn }: Stage, response: ServerResponse) {
  const push = () => {
    const { messages, typing } = phones;
    const view: View = { messages, typing, modelCalls: model.requests.length, signIn };
    response.write(`data: ${JSON.stringify(view)}\n\n`);
  };
  response.writeHead(200, { "content-type": "text/event-stream" });
  response.on("close", () => phones.off("change", push));
  phones.on("change", push);
  push();
}

async function send({ phones }: Stage, request: IncomingMessage, response: ServerResponse) {
  if (!(Number(request.headers["content-length"]) <= MAX_BODY_BYTES)) {
    return refuse(response, 413, `A message can have ${MAX_TEXT_LENGTH} characters at most.`);
  }
  const { data, error } = Draft.safeParse(await json(request));
  if (error) return refuse(response, 400, z.prettifyError(error));
  await phones.send(data);
  response.writeHead(204).end();
}

/** A cookie belongs to a host and not to a port, so the dashboard's can be handed on from here. */
async function openDashboard(stage: Stage, { headers }: IncomingMessage, response: ServerResponse) {
  const { url, port } = stage.errand;
  const session = await fetch(`${url}/api/session`, {
    method: "POST",
    headers: { "content-type": "application/json", "user-agent": headers["user-agent"] ?? "" },
    body: JSON.stringify(stage.signIn),
  });
  // After a change of password there is no cookie, and the dashboard asks for the new one.
  const location = Object.assign(new URL(headers.origin!), { port }).href;
  response.writeHead(303, { location, "set-cookie": session.headers.getSetCookie() }).end();
}
