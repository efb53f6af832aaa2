import { sha256 } from "@noble/hashes/sha2.js";
import { bytesToHex, utf8ToBytes } from "@noble/hashes/utils.js";
import { Refusal } from "../../core/refusal.ts";
import type { Store } from "../store.ts";
import { plainWords, safeSchema } from "./schema.ts";

/** Providers take 128 tools in a request, and Errand has its own. */
const MAX_TOOLS_ON = 90;
const MAX_TOOLS = 300;
/** A stored value may have 2 MB, and a character may take two bytes. */
const MAX_STORED_LENGTH = 800_000;
const MAX_DESCRIPTION_LENGTH = 1024;
const MAX_NAME_LENGTH = 128;
const MAX_ALIAS_LENGTH = 64;

/** "ask" needs approval for each call, "read" just runs, and "off" is not offered. */
export const MODES = ["ask", "read", "off"] as const;
export type Mode = (typeof MODES)[number];

/** A tool as its server describes it. */
export interface Listed {
  name: string;
  description?: string;
  inputSchema: object;
  title?: string;
  annotations?: object;
}

export interface KnownTool {
  name: string;
  /** What the model calls it. */
  alias: string;
  description: string;
  parameters: Record<string, unknown>;
  /** Of all that the server said about it. */
  fingerprint: string;
  mode: Mode;
  /** It was a read until it changed. */
  lostMark?: boolean;
}

/** Each server's tools as they were last listed, with the owner's word on each. */
export class Catalogue {
  constructor(private readonly store: Store) {}

  of(server: string): KnownTool[] {
    return this.store.kv.get<KnownTool[]>(`mcp/tools/${server}`) ?? [];
  }

  /** A server's own claim that a tool only reads counts for nothing. */
  adopt(server: string, prefix: string, listed: Listed[]): KnownTool[] {
    if (listed.length > MAX_TOOLS)
      throw new Refusal("too_large", `The server has more than ${MAX_TOOLS} tools.`);
    const before = this.of(server);
    const usable = listed.filter(({ name }) => name !== "" && name.length <= MAX_NAME_LENGTH);
    const unique = [...new Map(usable.map((it) => [it.name, it])).values()];
    const isKept = ({ name }: KnownTool): boolean => unique.some((it) => it.name === name);
    let room = this.#room() + countOn(before.filter((it) => !isKept(it)));

    const tools = unique.map((tool): KnownTool => {
      const { name, title, description, inputSchema, annotations } = tool;
      const fingerprint = hashOf([name, title, description, inputSchema, annotations]);
      const former = before.find((it) => it.name === name);
      const losesMark = former?.mode === "read" && former.fingerprint !== fingerprint;
      return {
        name,
        alias: aliasOf(prefix, name, unique),
        description: plainWords(description, MAX_DESCRIPTION_LENGTH),
        parameters: safeSchema(inputSchema),
        fingerprint,
        mode: losesMark ? "ask" : (former?.mode ?? (room-- > 0 ? "ask" : "off")),
        lostMark: losesMark || former?.lostMark,
      };
    });
    const stored = JSON.stringify(tools);
    if (stored.length > MAX_STORED_LENGTH)
      throw new Refusal("too_large", "The server's list of tools is too large.");
    if (stored !== JSON.stringify(before)) this.store.kv.put(`mcp/tools/${server}`, tools);
    return tools;
  }

  /** The fingerprint ties a mark to the very tool that the owner was shown. */
  mark(server: string, fingerprint: string, mode: Mode): void {
    const tools = this.of(server);
    const tool = tools.find((it) => it.fingerprint === fingerprint);
    if (!tool) throw new Refusal("conflict", "That tool has changed or gone. Look at it again.");
    if (tool.mode === "off" && mode !== "off" && this.#room() <= 0)
      throw new Refusal("too_large", `${MAX_TOOLS_ON} tools may be on. Turn another off first.`);
    const marked = tools.map((it) => (it === tool ? { ...it, mode, lostMark: undefined } : it));
    this.store.kv.put(`mcp/tools/${server}`, marked);
  }

  forget(server: string): void {
    this.store.kv.delete(`mcp/tools/${server}`);
  }

  #room(): number {
    const stored = this.store.kv.list<KnownTool[]>({ prefix: "mcp/tools/" });
    return MAX_TOOLS_ON - countOn([...stored].flatMap(([, tools]) => tools));
  }
}

function countOn(tools: KnownTool[]): number {
  return tools.filter(({ mode }) => mode !== "off").length;
}

/** Only the hashed form has two underscores in a row, so no other tool's name can match it. */
function aliasOf(prefix: string, name: string, all: Listed[]): string {
  const plain = (written: string): string => `${prefix}_${written}`.replace(/[\W_]+/g, "_");
  const alias = plain(name);
  const isShared = all.some((it) => it.name !== name && plain(it.name) === alias);
  if (!isShared && alias.length <= MAX_ALIAS_LENGTH) return alias;
  return `${alias.slice(0, MAX_ALIAS_LENGTH - 14)}__${hashOf(name).slice(0, 12)}`;
}

function hashOf(value: unknown): string {
  return bytesToHex(sha256(utf8ToBytes(JSON.stringify(value)))).slice(0, 32);
}
