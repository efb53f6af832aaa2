export const ROLES = ["guest", "member", "admin", "owner"] as const;
export type Role = (typeof ROLES)[number];

/** What a workspace has recorded of someone. An open policy treats a stranger as a guest. */
export type Standing = Role | "stranger" | "blocked";

export interface Person {
  id: string;
  name: string;
  role: Role;
  timezone: string;
}

/** Who will read the reply. */
export type Audience = "person" | "group";

/** Whose rights an action carries, and where it was asked for. */
export interface Actor {
  workspace: string;
  person: Person;
  audience: Audience;
  /** The agent that serves the chat, and the chat. Absent for a call to the API. */
  agent?: { id: string; name: string };
  chat?: string;
  /** In a group, when they joined it. They reach nothing that was heard there before. */
  since?: number;
}

export function hasRole(role: Role, least: Role): boolean {
  return ROLES.indexOf(role) >= ROLES.indexOf(least);
}

export function anyone(): boolean {
  return true;
}

export function inPrivate({ audience }: Actor): boolean {
  return audience === "person";
}

export function admins({ person }: Actor): boolean {
  return hasRole(person.role, "admin");
}

export function ownerInPrivate(actor: Actor): boolean {
  return actor.person.role === "owner" && inPrivate(actor);
}

/** For what an admin may see or do, but a group should not read. */
export function adminsInPrivate(actor: Actor): boolean {
  return admins(actor) && inPrivate(actor);
}
