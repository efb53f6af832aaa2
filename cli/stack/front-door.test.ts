import { once } from "node:events";
import { request, type RequestListener } from "node:http";
import { text } from "node:stream/consumers";
import { expect, onTestFinished, test } from "vitest";
import { openFrontDoor } from "./front-door.ts";
import { listen, loopback } from "./listen.ts";

async function open(handler: RequestListener) {
  const worker = await listen(loopback(), handler);
  const door = await openFrontDoor(loopback(), Promise.resolve(worker.port));
  onTestFinished(async () => {
    await Promise.all([door, worker].map((listener) => listener[Symbol.asyncDispose]()));
  });
  return { door, worker };
}

test("forwards a request with its host and true sender, and without Miniflare's headers", async () => {
  const { door } = await open(async (incoming, outgoing) => {
    outgoing.writeHead(201, { "set-cookie": ["a=1", "b=2"] });
    outgoing.end(
      JSON.stringify({ url: incoming.url, headers: incoming.headers, body: await text(incoming) }),
    );
  });
  const headers = {
    "MF-CF-Blob": "{}",
    "CF-Connecting-IP": "192.0.2.1",
    authorization: "Bearer x",
  };
  const response = await fetch(`${door.url}/a?b=c`, { method: "POST", headers, body: "tea" });
  const seen = await response.json();
  expect([response.status, response.headers.getSetCookie()]).toEqual([201, ["a=1", "b=2"]]);
  expect(seen).toMatchObject({
    url: "/a?b=c",
    body: "tea",
    headers: {
      host: `127.0.0.1:${door.port}`,
      "cf-connecting-ip": "127.0.0.1",
      authorization: "Bearer x",
    },
  });
  expect(seen.headers).not.toHaveProperty("mf-cf-blob");
});

test("hangs up on CONNECT", async () => {
  const { door, worker } = await open(() => {});
  const tunnel = request(door.url, { method: "CONNECT", path: `127.0.0.1:${worker.port}` }).end();
  await expect(once(tunnel, "connect")).rejects.toThrow("socket hang up");
});

test("streams an answer, and tells the Worker when the reader leaves", async () => {
  const left = Promise.withResolvers<boolean>();
  const { door } = await open((_, outgoing) => {
    outgoing.on("close", () => left.resolve(outgoing.writableEnded)).write("first");
  });
  const reader = (await fetch(door.url)).body!.getReader();
  expect(Buffer.from((await reader.read()).value!).toString()).toBe("first");
  await reader.cancel();
  expect(await left.promise).toBe(false);
});

test("answers 503 while the Worker is away", async () => {
  const { door, worker } = await open(() => {});
  await worker[Symbol.asyncDispose]();
  const response = await fetch(door.url);
  expect([response.status, (await response.json()).error.code]).toEqual([503, "unavailable"]);
});
