import * as fc from "fast-check";
import { base64url } from "jose";
import { expect, test } from "vitest";
import { seal, unseal } from "./seal.ts";

const KEY = base64url.encode(new Uint8Array(32).fill(1));
const OTHER_KEY = base64url.encode(new Uint8Array(32).fill(2));

test("any secret comes back as it was, and never seals the same way twice", async () => {
  const text = fc.string({ unit: "grapheme" });
  const kept = fc.asyncProperty(text, text, async (owner, secret) => {
    const sealed = await seal(KEY, owner, secret);
    expect(await unseal(KEY, owner, sealed)).toBe(secret);
    expect(await seal(KEY, owner, secret)).not.toBe(sealed);
  });
  await fc.assert(kept, { seed: 2 });
});

test("only its own key and owner open a credential, even if it is relabelled", async () => {
  const sealed = await seal(KEY, "main/provider", "sk-secret");
  await expect(unseal(OTHER_KEY, "main/provider", sealed)).rejects.toThrow(/decrypt/);
  await expect(unseal(KEY, "other/provider", sealed)).rejects.toThrow(/something else/);
  const [label] = (await seal(KEY, "other/provider", "")).split(".");
  const relabelled = sealed.replace(/^[^.]+/, label);
  await expect(unseal(KEY, "other/provider", relabelled)).rejects.toThrow(/decrypt/);
});

test("no part of a sealed credential shows the secret, and a change to any is noticed", async () => {
  const parts = (await seal(KEY, "main/provider", "sk-secret")).split(".");
  for (const [index, part] of parts.entries()) {
    expect(Buffer.from(part, "base64url").toString()).not.toContain("sk-secret");
    const changed = parts.with(index, (part[0] === "A" ? "B" : "A") + part.slice(1)).join(".");
    await expect(unseal(KEY, "main/provider", changed)).rejects.toThrow();
  }
});
