import type { Agent } from "node:http";
import { Refusal } from "../answer.ts";
import { exchange, type HttpResponse, NetworkError, TOO_LARGE } from "../http-client.ts";

const MAX_FILE_BYTES = 32 * 1024 * 1024;
/** Padding and the MAC. */
const OVERHEAD_BYTES = 26;
const TIMEOUT_MS = 60_000;
const DEFAULT_HOST = "mmg.whatsapp.net";

/** Fetches encrypted files from WhatsApp's servers only: it is the sender who chooses the URL. */
export class MediaServer {
  readonly #agent: Agent;
  readonly #onlyHost: string | undefined;
  readonly #signal: AbortSignal;

  constructor(agent: Agent, socketUrl: string | undefined, signal: AbortSignal) {
    this.#agent = agent;
    this.#onlyHost = socketUrl && new URL(socketUrl).host;
    this.#signal = signal;
  }

  locate({ url, directPath }: { url?: string; directPath?: string }): URL {
    const home = this.#onlyHost ?? DEFAULT_HOST;
    const found = URL.parse(directPath ?? url ?? "", directPath && `https://${home}`);
    const isAllowed = this.#onlyHost ? found?.host === home : found?.host.endsWith(".whatsapp.net");
    if (found?.protocol === "https:" && isAllowed) return found;
    throw new Refusal(422, "foreign-host", "The file is not on WhatsApp's servers");
  }

  async get(url: URL, sink?: (chunk: Buffer) => void): Promise<HttpResponse> {
    try {
      return await exchange({
        url,
        agent: this.#agent,
        headers: { origin: "https://web.whatsapp.com" },
        timeoutMs: TIMEOUT_MS,
        maxBytes: MAX_FILE_BYTES + OVERHEAD_BYTES,
        signal: this.#signal,
        sink,
      });
    } catch (error) {
      if (!(error instanceof NetworkError)) throw error;
      throw error.code === TOO_LARGE
        ? new Refusal(413, "too-large", `The file is larger than ${MAX_FILE_BYTES} bytes`)
        : new Refusal(502, "download-failed", error.message);
    }
  }
}

const nodeFetch = globalThis.fetch;

/**
 * Baileys fetches history and app state itself, with no proxy or limit, and a download that is cut
 * off ends the process. All that it lets a caller choose is `fetch`'s dispatcher, so a MediaServer
 * is passed as that, and recognised here.
 */
globalThis.fetch = async (input, init) => {
  const server: unknown = init?.dispatcher;
  if (!(server instanceof MediaServer)) return nodeFetch(input, init);
  const { pathname, search } = new URL(input instanceof Request ? input.url : input);
  const { status, body } = await server.get(server.locate({ directPath: pathname + search }));
  return new Response(body, { status });
};
