import type { Actor, Role } from "../../core/policy/actor.ts";
import type { Integration } from "../integrations/integrations.ts";

export interface ServerConfig {
  name: string;
  url: string;
  /** The owner's words, by which the model decides to load its tools. */
  about: string;
  auth: "none" | "header" | "oauth";
  /** Where the key goes, and the word before it, such as "Bearer". */
  header?: { name: string; scheme?: string };
  agents: string[];
  roles: Role[];
  inGroups: boolean;
}

export type Server = Integration<ServerConfig>;

export function isOpenTo({ config }: Server, { person, agent, audience }: Actor): boolean {
  return (
    config.roles.includes(person.role) &&
    config.agents.includes(agent?.id ?? "") &&
    (audience === "person" || config.inGroups)
  );
}

export const GRANT_PREFIX = "mcp/";

/** Its tools' group, and the start of each one's name. */
export function groupOf({ config }: Server): string {
  return `mcp_${config.name.toLowerCase().replaceAll(" ", "")}`;
}

/** The secret is kept without its scheme, so that replies can be scrubbed of it alone. */
export function withKey(server: Server, key: string, name = "Authorization"): Server {
  const [, written, secret] = /^(?:(Bearer|Basic|Token) +)?(.*)$/i.exec(key) ?? [];
  const scheme = written ?? (name.toLowerCase() === "authorization" ? "Bearer" : undefined);
  return { ...server, config: { ...server.config, header: { name, scheme } }, secret };
}
