import { onTestFinished } from "vitest";
import { startTelegram } from "../stand-ins/telegram.ts";
import { waitFor } from "../whatsapp-server/src/wait.ts";
import { Rig, type RigOptions } from "./rig.ts";

/** A host and a Bot API server, for the length of one test. */
export async function telegramRig(options: RigOptions = {}) {
  const telegram = await startTelegram();
  const rig = await Rig.start(options);
  onTestFinished(async () => {
    await rig.close();
    await telegram.close();
  });
  const link = { channel: "telegram", token: telegram.token, apiRoot: telegram.url };
  const texts = () => rig.worker.events.map(textOf);
  return {
    rig,
    worker: rig.worker,
    telegram,
    link,
    ana: telegram.user(),
    ben: telegram.user({ name: "Ben" }),
    texts,
    arrival: (text: string) => waitFor(`"${text}"`, () => texts().includes(text)),
    /** Resolves once the host has all updates on its disk. */
    spooled: () => waitFor("Telegram to forget", () => telegram.updates.pending.length === 0),
  };
}

export async function pollingRig(options?: RigOptions) {
  const parts = await telegramRig(options);
  await parts.rig.assign(parts.link);
  await parts.rig.until("connected");
  return parts;
}

export function textOf(update: any): string {
  return update.message.text;
}
