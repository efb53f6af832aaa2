import { DurableObject } from "cloudflare:workers";
import { hashPassword, type Passwords, verifyPassword } from "../features/accounts/passwords.ts";

/** A hash takes more CPU than a Worker's request may use, and no message should queue behind one. */
export class PasswordsObject extends DurableObject implements Passwords {
  hash(password: string): string {
    return hashPassword(password);
  }

  verify(password: string, hash: string | undefined): boolean {
    return verifyPassword(password, hash);
  }
}
