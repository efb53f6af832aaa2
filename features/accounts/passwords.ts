import { argon2id } from "@noble/hashes/argon2.js";

/** OWASP's first choice of cost: 19 MiB and two passes. */
const COST = { m: 19_456, t: 2, p: 1 };
const FORM = /^\$argon2id\$v=19\$m=(\d+),t=(\d+),p=(\d+)\$([^$]+)\$([^$]+)$/;

/** Each call takes about 100 ms of CPU, so they are made in an object of their own. */
export interface Passwords {
  hash(password: string): string;
  /** Takes as long without a hash as with one, so its time says nothing about an account. */
  verify(password: string, hash: string | undefined): boolean;
}

/** In the PHC string format, which carries its own cost and salt. */
export function hashPassword(password: string): string {
  const salt = crypto.getRandomValues(new Uint8Array(16));
  const key = argon2id(password.normalize("NFKC"), salt, COST);
  return `$argon2id$v=19$m=${COST.m},t=${COST.t},p=${COST.p}$${base64(salt)}$${base64(key)}`;
}

export function verifyPassword(password: string, hash: string | undefined): boolean {
  const [, m, t, p, salt, key] = FORM.exec(hash ?? "") ?? [];
  if (!salt || !key) {
    hashPassword(password);
    return false;
  }
  const cost = { m: Number(m), t: Number(t), p: Number(p) };
  const derived = argon2id(password.normalize("NFKC"), Uint8Array.fromBase64(salt), cost);
  return crypto.subtle.timingSafeEqual(derived, Uint8Array.fromBase64(key));
}

function base64(bytes: Uint8Array): string {
  return bytes.toBase64({ omitPadding: true });
}
