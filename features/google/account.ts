/** What an action uses to work in one of its speaker's accounts. */
import * as z from "zod";
import { actionsOn } from "../../core/action/action.ts";
import { text } from "../../core/action/inputs.ts";
import type { Config } from "../../core/config.ts";
import { type Actor, granted } from "../../core/policy/actor.ts";
import type { Remote } from "../../core/remote.ts";
import { type Ability, grantOf } from "./abilities.ts";
import type { Google } from "./google.ts";
import type { ApiRequest } from "./transport.ts";

const MAX_PAGES = 8;
/** Google limits how many requests an account may have open, and so does Cloudflare. */
const AT_ONCE = 5;
/** Leaves room in a result for what is said about it. */
const EXCERPT_LENGTH = 15_000;

export interface GoogleServices {
  config: Config;
  workspace: Remote<{ google: Google }>;
}

export interface Caller {
  actor: Actor;
  workspace: { google: Google | Remote<Google> };
}

export const action = actionsOn<GoogleServices>();

export function can(ability: Ability): (actor: Actor) => boolean {
  return granted(grantOf(ability));
}

/** The full pattern would cost every request its tokens, so the model is shown a plain string. */
export const Address = z
  .string()
  .trim()
  .max(254)
  .refine(
    (typed) => z.regexes.html5Email.test(typed),
    "Give a bare address, like ann@example.com.",
  );
export const Addresses = z.array(Address).max(50);
export const Which = Address.toLowerCase().optional();
export const Id = z
  .string()
  .max(1024)
  .refine((typed) => /^[\w-][\w.@#+=-]*$/.test(typed), "That is not an id.");
export const Offset = z.number().int().min(0).optional();

export function line(maxLength: number, minLength = 1): z.ZodString {
  return text(maxLength, minLength).refine(
    (typed) => !/[\p{Cc}\u2028\u2029]/u.test(typed),
    "It must be one line.",
  );
}

export interface Listed<Item> {
  items: Item[];
  /** There are, or may be, more. */
  isCut: boolean;
}

export class Account {
  constructor(
    private readonly caller: Caller,
    readonly email: string,
  ) {}

  /** Every account that has the ability, or only the one named. */
  static async all(caller: Caller, ability: Ability, named?: string): Promise<Account[]> {
    const emails = await caller.workspace.google.able(caller.actor, ability, named);
    return emails.map((email) => new Account(caller, email));
  }

  static async one(caller: Caller, ability: Ability, named?: string): Promise<Account> {
    return (await Account.all(caller, ability, named))[0] as Account;
  }

  bytes(request: ApiRequest): Promise<Uint8Array> {
    return this.caller.workspace.google.request(this.caller.actor, this.email, request);
  }

  async json<Answer>(request: ApiRequest): Promise<Answer> {
    return JSON.parse(new TextDecoder().decode(await this.bytes(request)) || "{}");
  }

  /** Follows pages until it has `most`. A short or empty page is not the end. */
  async list<Item>(request: ApiRequest, field: string, most: number): Promise<Listed<Item>> {
    const items: Item[] = [];
    let pageToken: string | undefined;
    for (let pages = 0; pages < MAX_PAGES; pages++) {
      const query = { ...request.query, pageToken };
      const page = await this.json<Record<string, unknown>>({ ...request, query });
      items.push(...((page[field] ?? []) as Item[]));
      pageToken = page.nextPageToken as string | undefined;
      if (!pageToken || items.length >= most) break;
    }
    return { items: items.slice(0, most), isCut: Boolean(pageToken) || items.length > most };
  }
}

export async function fewAtOnce<Item, Answer>(
  items: Item[],
  ask: (item: Item) => Promise<Answer>,
): Promise<Answer[]> {
  const answers: Answer[] = [];
  for (let start = 0; start < items.length; start += AT_ONCE) {
    answers.push(...(await Promise.all(items.slice(start, start + AT_ONCE).map(ask))));
  }
  return answers;
}

/** One line of JSON for each item, as many as fit in a result, and a word if that is not all. */
export function listing({ items, isCut }: Listed<object>): string {
  let length = 0;
  const lines = items
    .map((item) => JSON.stringify(item))
    .filter((it) => (length += it.length + 1) <= EXCERPT_LENGTH);
  if (isCut || lines.length < items.length) {
    lines.push("This list was cut short. Tell them so, or ask for less.");
  }
  return lines.join("\n") || "Nothing found.";
}

export function excerpt(whole: string, offset = 0): string {
  const end = offset + EXCERPT_LENGTH;
  const part = whole.slice(offset, end).toWellFormed();
  if (end >= whole.length) return part;
  return `${part}\n[Cut at ${end} of ${whole.length} characters. Go on with offset ${end}.]`;
}

/** Labelled lines for a preview, without those that have no value. */
export function labelled(fields: Record<string, string | string[] | undefined>): string[] {
  return Object.entries(fields).flatMap(([label, value = []]) =>
    value.length > 0 ? `${label}: ${[value].flat().join(", ")}` : [],
  );
}
