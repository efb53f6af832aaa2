import { base64url, compactDecrypt, CompactEncrypt } from "jose";

/** Encrypts a credential. `owner` names what it belongs to, and nothing else can unseal it. */
export function seal(key: string, owner: string, secret: string): Promise<string> {
  return new CompactEncrypt(new TextEncoder().encode(secret))
    .setProtectedHeader({ alg: "dir", enc: "A256GCM", kid: owner })
    .encrypt(base64url.decode(key));
}

export async function unseal(key: string, owner: string, sealed: string): Promise<string> {
  const { plaintext, protectedHeader } = await compactDecrypt(sealed, base64url.decode(key));
  if (protectedHeader.kid !== owner) throw new Error("The credential belongs to something else");
  return new TextDecoder().decode(plaintext);
}
