import type { Agent } from "node:http";
import { DEFAULT_CONNECTION_CONFIG, type WAVersion } from "@whiskeysockets/baileys";
import { log } from "../../core/log.ts";
import type { LinkContext } from "../channel.ts";
import { exchange, NetworkError } from "../http-client.ts";
import { DAY } from "../timings.ts";

const SERVICE_WORKER = new URL("https://web.whatsapp.com/sw.js");
const TIMEOUT_MS = 5000;
const MAX_BYTES = 4 * 1024 * 1024;
/** The page is served only to what looks like a browser. */
const HEADERS = {
  "sec-fetch-site": "none",
  "user-agent":
    "Mozilla/5.0 (X11; Linux x86_64) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/131.0.0.0 Safari/537.36",
};

type Context = Pick<LinkContext, "config" | "database" | "signal">;

/** The WhatsApp Web version to announce. WhatsApp refuses an old one with 405. */
export async function webVersion(
  { config: { env }, database, signal }: Context,
  agent: Agent,
  wasRefused: boolean,
  source = SERVICE_WORKER,
): Promise<WAVersion> {
  if (env.WHATSAPP_WEB_VERSION) return env.WHATSAPP_WEB_VERSION.split(".").map(Number) as WAVersion;
  if (env.WHATSAPP_SOCKET_URL) return DEFAULT_CONNECTION_CONFIG.version;

  const cached = database.fact("whatsAppVersion");
  if (cached && !wasRefused && Date.now() - cached.at < DAY) return cached.version;
  const revision = await latestRevision(source, agent, signal);
  if (!revision || signal.aborted) return cached?.version ?? DEFAULT_CONNECTION_CONFIG.version;
  const version: WAVersion = [2, 3000, revision];
  database.setFact("whatsAppVersion", { version, at: Date.now() });
  return version;
}

async function latestRevision(
  url: URL,
  agent: Agent,
  signal: AbortSignal,
): Promise<number | undefined> {
  let cause: string;
  try {
    const limits = { timeoutMs: TIMEOUT_MS, maxBytes: MAX_BYTES, signal };
    const { status, body } = await exchange({ url, agent, headers: HEADERS, ...limits });
    const revision = /client_revision\\?":\s*(\d+)/.exec(body.toString())?.[1];
    if (revision) return Number(revision);
    cause = String(status);
  } catch (error) {
    if (!(error instanceof NetworkError)) throw error;
    cause = error.code;
  }
  log("warn", "host.version-unknown", { cause });
  return undefined;
}
