/** Prints the host's start-up time, CPU and memory. Linux only: `node test/socket-host/measure.ts`. */
import { readdirSync, readFileSync, rmSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { startTelegram } from "../stand-ins/telegram.ts";
import { type Phone, waitFor, WhatsAppServer } from "../whatsapp-server/src/index.ts";
import { buildImage } from "./image.ts";
import { Rig } from "./rig.ts";

// The virtual phones' libsignal prints its sessions.
console.info = console.warn = () => {};
const { command, folder } = buildImage();
const median = (values: number[]) => values.toSorted((a, b) => a - b)[values.length >> 1]!;

function show(rig: Rig, what: string, figure = "") {
  const status = readFileSync(`/proc/${rig.child!.pid}/status`, "utf8");
  const megabytes = (name: string) =>
    Number(new RegExp(`${name}:\\s+(\\d+)`).exec(status)![1]) >> 10;
  const memory = `RSS ${megabytes("VmRSS")} MB, peak ${megabytes("VmHWM")} MB`;
  console.log(what.padEnd(48), memory.padEnd(26), figure);
}

function cpuMs({ child }: Rig) {
  const tasks = `/proc/${child!.pid}/task`;
  const spent = (id: string) => parseInt(readFileSync(`${tasks}/${id}/schedstat`, "utf8")) / 1e6;
  return readdirSync(tasks).reduce((sum, id) => sum + spent(id), 0);
}

/** Runs `send`, and resolves with the next event that reaches the Worker. */
async function forwarded(rig: Rig, send: () => unknown): Promise<any> {
  const arrival = new Promise(
    (resolve) => (rig.worker.onBatch = ([event]) => (resolve(event), 200)),
  );
  await send();
  return arrival;
}

async function measureEach(rig: Rig, what: string, exchange: () => Promise<unknown>) {
  const before = cpuMs(rig);
  for (let count = 0; count < 100; count++) await exchange().then(() => sleep(5));
  show(rig, what, `${((cpuMs(rig) - before) / 100).toFixed(1)} ms CPU each`);
}

async function measureRestart(rig: Rig, what: string, send: () => unknown) {
  const times = [];
  for (let count = 0; count < 7; count++) {
    await rig.stopHost();
    await send();
    const start = performance.now();
    await forwarded(rig, () => rig.startHost());
    times.push(performance.now() - start);
    await sleep(300);
  }
  show(rig, what, `${median(times).toFixed(0)} ms from start to first event`);
}

async function measureTelegram() {
  const telegram = await startTelegram();
  const rig = await Rig.start({ command });
  const ana = telegram.user();
  await rig.assign({ channel: "telegram", token: telegram.token, apiRoot: telegram.url });
  await measureRestart(rig, "One bot", () => ana.send("hi"));
  await measureEach(rig, "Its first 100 updates", () => forwarded(rig, () => ana.send("hi")));
  await Promise.all([rig.close(), telegram.close()]);
}

async function measureWhatsApp() {
  const whatsapp = await WhatsAppServer.start();
  const env = { WHATSAPP_SOCKET_URL: whatsapp.url, NODE_EXTRA_CA_CERTS: whatsapp.certificatePath };
  const rig = await Rig.start({ command, env });
  let sends = 0;

  async function pair(index: number) {
    const connection = `c${index}`;
    const owner = whatsapp.addPhone(String(12025550100 + index), "Owner");
    const ann = whatsapp.addPhone(String(13035550100 + index), "Ann");
    await rig.assign({ channel: "whatsapp", forward: "all" }, { connection });
    owner.scan((await rig.until(({ qr }) => qr, connection)).qr!);
    await rig.until("connected", connection);
    await owner.sendHistory();
    const reply = (to: string) =>
      rig.call("send", { id: `M${sends++}`, to, text: "hi" }, connection);
    return { owner, ann, reply, group: whatsapp.addGroup("Team", [owner, ann]) };
  }

  const first = await pair(0);
  const { owner, ann } = first;
  await measureRestart(rig, "One number", () => owner.send(owner, "hi"));
  await measureEach(rig, "Its first 100 messages, each with a reply", async () => {
    await forwarded(rig, () => ann.send(owner, "hi"));
    await first.reply(ann.lid);
  });

  const numbers = [first];
  while (numbers.length < 20) numbers.push(await pair(numbers.length));
  show(rig, "20 numbers");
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
  show(rig, "Then 700 messages and 700 replies");

  await sendLargeHistory(owner);
  await forwarded(rig, () => ann.send(owner, "hi"));
  show(rig, "Then a history sync of 20,000 messages");

  const documentMessage = await whatsapp.media.upload(Buffer.alloc(32 * 1024 * 1024), "document");
  const { content } = await forwarded(rig, () => ann.send(owner, { documentMessage }));
  const download = async () => (await rig.post("/connections/c0/download", content.media)).bytes();
  const files = await Promise.all(Array.from({ length: 4 }, download));
  show(rig, `Then four downloads of ${files[0]!.length >> 20} MB at once`);
  await Promise.all([rig.close(), whatsapp.stop()]);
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

await measureTelegram();
await measureWhatsApp();
rmSync(folder, { recursive: true });
