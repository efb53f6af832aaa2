import * as fc from "fast-check";
import { expect, test } from "vitest";
import { readChunks } from "./read-chunks.ts";

test("a stream gives the same chunks wherever the network splits it", async () => {
  const texts = fc.array(fc.string({ unit: "grapheme" }), { maxLength: 5 });
  const newline = fc.constantFrom("\n", "\r\n");
  await fc.assert(
    fc.asyncProperty(texts, newline, fc.integer({ min: 1, max: 40 }), async (sent, end, size) => {
      const events = [": waiting", ...sent.map((text) => `data: ${JSON.stringify({ text })}`)];
      const bytes = Buffer.from(events.join(end + end));
      const body = new ReadableStream({
        start(controller) {
          for (let at = 0; at < bytes.length; at += size) {
            controller.enqueue(bytes.subarray(at, at + size));
          }
          controller.close();
        },
      });
      const response = new Response(body, { headers: { "content-type": "text/event-stream" } });
      const reads = await Array.fromAsync(readChunks(response, bytes.length));
      expect(reads.flatMap(({ chunks }) => chunks.map(({ text }) => text))).toEqual(sent);
    }),
    { seed: 1 },
  );
});
