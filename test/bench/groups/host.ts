/** The socket host alone, built as its Dockerfile says and run with that file's command. */
import assert from "node:assert/strict";
import { readdirSync, readFileSync, rmSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { buildImage } from "../../socket-host/image.ts";
import { Rig } from "../../socket-host/rig.ts";
import { type Phone, waitFor, WhatsAppServer } from "../../whatsapp-server/src/index.ts";
import { atMost, type Row, show } from "../rows.ts";
import { percentile } from "../timing.ts";

const MACHINE_MB = 256;
const DOCUMENT_BYTES = 32 * 2 ** 20;

function megabytes({ child }: Rig, field: "VmRSS" | "VmHWM") {
  const status = readFileSync(`/proc/${child!.pid}/status`, "utf8");
  return Math.round((Number(new RegExp(`${field}:\\s+(\\d+)`).exec(status)![1]) * 1024) / 1e6);
}

function cpuMs({ child }: Rig) {
  const tasks = `/proc/${child!.pid}/task`;
  const spent = (id: string) => parseInt(readFileSync(`${tasks}/${id}/schedstat`, "utf8")) / 1e6;
  return readdirSync(tasks).reduce((sum, id) => sum + spent(id), 0);
}

/** Runs `send`, and resolves with the next event that reaches the Worker. */
async function forwarded(rig: Rig, send: () => unknown): Promise<any> {
  const count = rig.worker.events.length;
  await send();
  return waitFor("an event", () => rig.worker.events[count]);
}

async function restartMs(rig: Rig, send: () => unknown) {
  const times = [];
  for (let count = 0; count < 5; count++) {
    await rig.stopHost();
    await send();
    const start = performance.now();
    await forwarded(rig, () => rig.startHost());
    times.push(performance.now() - start);
    await sleep(300);
  }
  return percentile(times, 0.5);
}

function sendLargeHistory(owner: Phone) {
  const conversations = Array.from({ length: 400 }, (_, chat) => {
    const id = `${14045550000 + chat}@s.whatsapp.net`;
    const messages = Array.from({ length: 50 }, (_, index) => ({
      message: {
        key: { id: `H${index}`, remoteJid: id },
        message: { conversation: "hi ".repeat(50) },
      },
    }));
    return { id, messages };
  });
  return owner.sendHistory([], undefined, conversations);
}

export async function* measure(): AsyncGenerator<Row> {
  await using parts = new AsyncDisposableStack();
  const { command } = parts.adopt(buildImage(), (it) => rmSync(it.folder, { recursive: true }));
  const whatsapp = parts.adopt(await WhatsAppServer.start(), (it) => it.stop());
  const env = { WHATSAPP_SOCKET_URL: whatsapp.url, NODE_EXTRA_CA_CERTS: whatsapp.certificatePath };
  const rig = parts.adopt(await Rig.start({ command, env }), (it) => it.close());
  const peak = (name: string) => atMost(name, megabytes(rig, "VmHWM"), MACHINE_MB, "MB");
  let sends = 0;

  async function pair(index: number) {
    const connection = `c${index}`;
    const owner = whatsapp.addPhone(String(12025550100 + index), "Owner");
    const ann = whatsapp.addPhone(String(13035550100 + index), "Ann");
    await rig.assign({ channel: "whatsapp", forward: "all" }, { connection });
    owner.scan((await rig.until(({ qr }) => qr, connection)).qr!);
    await rig.until("connected", connection);
    await owner.sendHistory();
    const reply = async (to: string) => {
      const { status } = await rig.call("send", { id: `M${sends++}`, to, text: "hi" }, connection);
      assert.equal(status, "sent");
    };
    return { owner, ann, reply, group: whatsapp.addGroup("Team", [owner, ann]) };
  }

  const first = await pair(0);
  const { owner, ann } = first;
  await forwarded(rig, () => ann.send(owner, "hi"));
  await first.reply(ann.lid);
  await sleep(2000);
  yield atMost("Idle with one number, RSS", megabytes(rig, "VmRSS"), 130, "MB");

  const startMs = await restartMs(rig, () => owner.send(owner, "hi"));
  yield { name: "Start to first event, median", figure: show(startMs, "ms") };
  const before = cpuMs(rig);
  for (let count = 0; count < 100; count++) {
    await forwarded(rig, () => ann.send(owner, "hi"));
    await first.reply(ann.lid);
  }
  yield { name: "CPU per message and reply", figure: show((cpuMs(rig) - before) / 100, "ms") };

  const numbers = [first];
  while (numbers.length < 20) numbers.push(await pair(numbers.length));
  const expected = rig.worker.events.length + 35 * numbers.length;
  for (let round = 0; round < 35; round++) {
    const inGroup = round % 5 === 4;
    await Promise.all(
      numbers.map(async ({ owner, ann, group, reply }) => {
        await ann.send(inGroup ? group : owner, "hi");
        await reply(inGroup ? group.jid : ann.lid);
      }),
    );
  }
  await waitFor("all events", () => rig.worker.events.length >= expected);
  yield peak("20 numbers, 700 messages and replies, peak RSS");

  await sendLargeHistory(owner);
  const documentMessage = await whatsapp.media.upload(Buffer.alloc(DOCUMENT_BYTES), "document");
  const { content } = await forwarded(rig, () => ann.send(owner, { documentMessage }));
  const download = async () => (await rig.post("/connections/c0/download", content.media)).bytes();
  for (const file of await Promise.all(Array.from({ length: 4 }, download))) {
    assert.equal(file.length, DOCUMENT_BYTES);
  }
  yield peak("Then a history sync and four downloads, peak RSS");
}
