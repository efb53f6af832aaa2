import { randomBytes } from "node:crypto";
import type { BinaryNode, WASocket } from "@whiskeysockets/baileys";

const QR_SECRET_FIELD = 3;

export interface PairingListener {
  show(offer: { qr: string } | { code: string }): void;
  /** The account wants a passkey, which Baileys cannot give. */
  onPasskey(): void;
}

/** Offers QR codes on an unpaired socket or, given a number, a code to type. */
export function offerPairing(
  socket: WASocket,
  number: string | undefined,
  listener: PairingListener,
): void {
  const { creds } = socket.authState;
  const giveUp = (error: Error): void => void socket.end(error);
  let latestQr: string | undefined;

  // Baileys reads the secret once per socket, so after a refresh all its codes hold the old one.
  function showQr(): void {
    if (!latestQr || number) return;
    listener.show({ qr: latestQr.split(",").with(QR_SECRET_FIELD, creds.advSecretKey).join(",") });
  }

  socket.ev.on("connection.update", ({ qr }) => {
    if (!qr || creds.account) return;
    // The first QR code is the sign that the server is ready to be asked for a code.
    if (number && !latestQr) {
      socket.requestPairingCode(number).then((code) => listener.show({ code }), giveUp);
    }
    latestQr = qr;
    showQr();
  });

  // WhatsApp can answer a scan by retiring the QR code's secret. Baileys would ignore that.
  socket.ws.on("CB:notification,type:companion_reg_refresh", ({ attrs }: BinaryNode) => {
    const { id, from } = attrs;
    if (creds.me || !id || !from) return;
    socket.ev.emit("creds.update", { advSecretKey: randomBytes(32).toString("base64") });
    showQr();
    const ack = { class: "notification", type: "companion_reg_refresh", id, to: from };
    socket.sendNode({ tag: "ack", attrs: ack }).catch(giveUp);
  });

  socket.ws.on("CB:notification,type:passkey_prologue_request", () => {
    if (!creds.account) listener.onPasskey();
  });
}
