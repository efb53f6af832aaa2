import { setTimeout as sleep } from "node:timers/promises";
import { Api, type Connection } from "../api.ts";
import { ConnectionDisplay, describeConnection } from "../terminal/connections.ts";
import { askHowToLink, BAN_WARNING, type LinkChoice } from "../terminal/link-questions.ts";
import { hasTerminal, say } from "../terminal/output.ts";

interface PairOptions {
  mode?: string;
  owner?: string;
  code?: string;
}

const POLL_MS = 500;

export async function pair(options: PairOptions): Promise<void> {
  const api = Api.ofRunningInstallation();
  const isPlain = !options.mode && !options.code;
  const candidates = (await api.connections()).filter(({ channel, mode, problem }) =>
    channel === "whatsapp"
      ? !options.mode || mode === options.mode
      : // A bot that stepped back for another program is also restarted from here.
        isPlain && problem?.code === "replaced",
  );
  const existing = candidates.find(({ state }) => state !== "connected") ?? candidates[0];
  if (existing?.state === "connected") return say(describeConnection(existing));

  let id = existing?.id;
  if (!id) {
    const choice = await choose(options);
    if (!choice) return say("Nothing was linked.");
    ({ id } = await api.post<Connection>("/api/connections", { channel: "whatsapp", ...choice }));
  }
  if (existing || options.code)
    await api.post(`/api/connections/${id}/pair`, { number: options.code });
  await followUntilLinked(api, id);
}

async function choose({ mode, owner }: PairOptions): Promise<LinkChoice | undefined> {
  say(BAN_WARNING);
  if (hasTerminal()) return askHowToLink({ mode, ownerNumber: owner });
  if (!mode) throw new Error("Say how to link: --mode self-chat, or --mode bot --owner NUMBER.");
  if (mode === "bot" && !owner)
    throw new Error("Bot mode needs your own number: add --owner NUMBER.");
  return { mode, ownerNumber: owner };
}

async function followUntilLinked(api: Api, id: string): Promise<void> {
  const display = new ConnectionDisplay();
  for (;;) {
    const connection = (await api.connections()).find((each) => each.id === id);
    if (!connection) throw new Error('The connection was removed. Run "npx errand pair" again.');
    if (connection.state === "stopped" || connection.state === "logged-out") {
      throw new Error(describeConnection(connection));
    }
    display.show(connection);
    if (connection.state === "connected") return;
    await sleep(POLL_MS);
  }
}
