import * as fc from "fast-check";
import { base64url, decodeJwt, SignJWT } from "jose";
import { afterEach, expect, test, vi } from "vitest";
import { CLOCK_TOLERANCE_S, type SignedRequest, Signer, TOKEN_LIFETIME_S } from "./signing.ts";

const SECRET = "one-secret-one-secret-one-secret-one";
const signer = new Signer(SECRET);
const request: SignedRequest = { recipient: "worker", path: "/ingress/main/a", body: "[]" };
const requests = fc.record({
  recipient: fc.constantFrom("worker", "host", "operator"),
  path: fc.webPath(),
  body: fc.string({ unit: "grapheme" }),
});
const tokenFor = async (signed: SignedRequest) => (await signer.headers(signed)).authorization;

afterEach(() => vi.useRealTimers());

test("a token is good for its own recipient, path and body, and for no other", async () => {
  const bound = fc.asyncProperty(requests, requests, async (signed, other) => {
    const token = await tokenFor(signed);
    for (const field of ["recipient", "path", "body"] as const) {
      const id = await signer.verify(token, { ...signed, [field]: other[field] });
      expect(id !== undefined).toBe(other[field] === signed[field]);
    }
    expect(await signer.verify(token, signed)).toBeDefined();
  });
  await fc.assert(bound, { seed: 2 });
});

test("each token has its own id, by which a replay can be recognised", async () => {
  const [one, other] = [await tokenFor(request), await tokenFor(request)];
  expect(await signer.verify(one, request)).toBe(await signer.verify(one, request));
  expect(await signer.verify(one, request)).not.toBe(await signer.verify(other, request));
});

test("a token expires, with some allowance for clocks that differ", async () => {
  vi.setSystemTime(1e12);
  const token = await tokenFor(request);
  const lastMoment = 1e12 + (TOKEN_LIFETIME_S + CLOCK_TOLERANCE_S) * 1000;
  vi.setSystemTime(lastMoment - 1000);
  expect(await signer.verify(token, request)).toBeDefined();
  vi.setSystemTime(lastMoment + 1000);
  expect(await signer.verify(token, request)).toBeUndefined();
});

test("a token from another secret, without a signature or without an expiry is refused", async () => {
  const token = (await tokenFor(request)).replace("Bearer ", "");
  const { exp: _, ...claims } = decodeJwt(token);
  const bad = [
    (await new Signer(`${SECRET}!`).headers(request)).authorization,
    `${base64url.encode('{"alg":"none"}')}.${token.split(".")[1]}.`,
    await new SignJWT(claims).setProtectedHeader({ alg: "HS256" }).sign(Buffer.from(SECRET)),
    undefined,
    null,
  ];
  for (const it of bad) expect(await signer.verify(it, request)).toBeUndefined();
});

test("a damaged token, or any other text, is refused without an error", async () => {
  const token = await tokenFor(request);
  // The last character of base64 has bits to spare.
  const places = fc.integer({ min: 0, max: token.length - 2 });
  const refused = fc.asyncProperty(places, fc.string({ unit: "binary" }), async (at, noise) => {
    const damaged = token.slice(0, at) + (token[at] === "A" ? "B" : "A") + token.slice(at + 1);
    expect(await signer.verify(damaged, request)).toBeUndefined();
    expect(await signer.verify(noise, request)).toBeUndefined();
  });
  await fc.assert(refused, { seed: 2 });
});
