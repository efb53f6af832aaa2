import { randomUUID } from "node:crypto";
import { expect } from "vitest";
import { WhatsAppEvent } from "../../channels/whatsapp/wire.ts";
import { type Phone, waitFor, WhatsAppServer } from "../whatsapp-server/src/index.ts";
import { Rig, type RigOptions } from "./rig.ts";

export const LINK = { channel: "whatsapp", forward: "all" };

const StrictEvent = WhatsAppEvent.strict();
const parse = (event: unknown) => StrictEvent.parse(event);

export type WhatsAppRig = Awaited<ReturnType<typeof whatsAppRig>>;

/** A host that dials a WhatsApp server on loopback. */
export async function whatsAppRig(options: RigOptions = {}) {
  const whatsapp = await WhatsAppServer.start();
  whatsapp.trustCertificate();
  const env = { WHATSAPP_SOCKET_URL: whatsapp.url, NODE_EXTRA_CA_CERTS: whatsapp.certificatePath };
  const rig = await Rig.start({ ...options, env: { ...env, ...options.env } });
  const phones: Phone[] = [];
  const phone = (name = "Ann") => {
    phones.push(whatsapp.addPhone(String(12025550101 + phones.length), name));
    return phones.at(-1)!;
  };
  const owner = phone("Owner");
  const events = () => rig.worker.events.map(parse);
  const event = (id: string) =>
    waitFor(`event ${id}`, () => rig.worker.events.find((one) => one.id === id)).then(parse);

  return {
    rig,
    worker: rig.worker,
    whatsapp,
    owner,
    phone,
    events,
    event,
    async pair(who = owner, connection = "c1") {
      await rig.assign(LINK, { connection });
      who.scan((await rig.until(({ qr }) => qr, connection)).qr!);
      await rig.until("connected", connection);
      return who.onlineDevice();
    },
    /** Those of `ids` that were forwarded, once a message sent after them all has been. */
    async forwardedOf(...ids: string[]) {
      await event(await owner.send(owner, "marker"));
      await event(await owner.send(owner, "marker"));
      return events().filter(({ id }) => ids.includes(id));
    },
    send: (to: string, text: string, more: object = {}) =>
      rig.call("send", { id: newId(), to, text, ...more }),
    async close() {
      await rig.close();
      await whatsapp.stop();
      expect(whatsapp.errors).toEqual([]);
      expect(phones.flatMap(({ inbox }) => inbox.undecryptable)).toEqual([]);
    },
  };
}

export function newId() {
  return `3EB0${randomUUID().replaceAll("-", "").slice(0, 18).toUpperCase()}`;
}

export function textOf({ content }: WhatsAppEvent) {
  return "text" in content ? content.text : content.type;
}
