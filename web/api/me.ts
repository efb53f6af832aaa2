import { createContext } from "preact";
import { useContext } from "preact/hooks";
import type { Connection, Me } from "./types.ts";

export const MeContext = createContext<Me | undefined>(undefined);

/** Who is signed in. Only pages behind the sign-in may ask. */
export function useMe(): Me {
  return useContext(MeContext) as Me;
}

export function isAdmin({ person }: Me): boolean {
  return person.role === "admin" || person.role === "owner";
}

export function isOwner({ person }: Me): boolean {
  return person.role === "owner";
}

export function mayUse(me: Me, connection: Connection): boolean {
  return isOwner(me) || !connection.isOwnersAccount;
}
