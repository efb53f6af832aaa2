import { proto } from "@whiskeysockets/baileys";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { WhatsAppContent } from "../../channels/whatsapp/wire.ts";
import { contentOf, contextOf, timerOf } from "./content.ts";

const carrier = { id: "M1", chat: "1@lid", sender: "1@lid", fromMe: false };
const some = (fields: Record<string, fc.Arbitrary<unknown>>) =>
  fc.record(fields, { requiredKeys: [] });
const oneOf = (names: string[], body: fc.Arbitrary<unknown>) =>
  fc.tuple(fc.constantFrom(...names), body).map(([name, value]) => ({ [name]: value }));
const text = fc.string({ maxLength: 200, size: "max" });

const { message } = fc.letrec((tie) => ({
  message: fc.oneof(
    { maxDepth: 8 },
    some({ conversation: text }),
    oneOf(
      ["imageMessage", "audioMessage", "documentMessage", "stickerMessage", "ptvMessage"],
      some({ url: text, caption: text, mediaKey: fc.uint8Array(), viewOnce: fc.boolean() }),
    ),
    oneOf(
      ["locationMessage", "liveLocationMessage"],
      some({
        degreesLatitude: fc.double({ min: 1 }),
        degreesLongitude: fc.constantFrom(1.5, NaN, Infinity),
      }),
    ),
    some({ contactsArrayMessage: some({ contacts: fc.array(some({ vcard: text })) }) }),
    some({
      protocolMessage: some({
        type: fc.constantFrom(0, 3, 14),
        key: some({ id: text }),
        editedMessage: tie("message"),
      }),
    }),
    oneOf(
      ["ephemeralMessage", "viewOnceMessageV2", "editedMessage", "groupMentionedMessage"],
      some({ message: tie("message") }),
    ),
  ),
}));

test("whatever a sender puts in a message reads as nothing, or as what the Worker accepts", () => {
  const property = fc.property(message, (fields) => {
    const decoded = proto.Message.decode(proto.Message.encode(fields as proto.IMessage).finish());
    expect(() => [contextOf(decoded), timerOf(decoded)]).not.toThrow();
    const content = contentOf(decoded, carrier);
    if (content)
      expect(WhatsAppContent.parse(JSON.parse(JSON.stringify(content)))).toEqual(content);
  });
  fc.assert(property, { seed: 1, numRuns: 2000 });
});
