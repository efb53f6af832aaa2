import { expect, test } from "vitest";
import { hashPassword, verifyPassword } from "./passwords.ts";

test("a hash is salted, and matches its password however the accents were typed", () => {
  const hash = hashPassword("caf\u00e9 con leche");
  expect(hash).toMatch(/^\$argon2id\$v=19\$m=19456,t=2,p=1\$/);
  expect(hashPassword("caf\u00e9 con leche")).not.toBe(hash);
  expect(verifyPassword("cafe\u0301 con leche", hash)).toBe(true);
  expect(verifyPassword("cafe con leche", hash)).toBe(false);
  expect(verifyPassword("", undefined)).toBe(false);
});

test("a hash that Node's argon2id made, at another cost, verifies", () => {
  const hash =
    "$argon2id$v=19$m=256,t=3,p=1$c29tZXNhbHRzb21lc2FsdA$RXEiBcqOB3fgfutVLicWXTRQtCup2eZGub5TYRaxksw";
  expect(verifyPassword("password", hash)).toBe(true);
});
