import { RpcTarget } from "cloudflare:workers";
import type { Channels } from "../../channels/index.ts";
import type { Contact, Entry, Linking } from "../../core/channel.ts";
import { type Page, pageOf, type PageQuery } from "../../core/page.ts";
import type { Role, Standing } from "../../core/policy/actor.ts";
import { Refusal } from "../../core/refusal.ts";
import { literal } from "../../core/reply/literal.ts";
import { DAY } from "../../core/time/wait.ts";
import type { Alerts } from "../alerts/alerts.ts";
import type { Directory } from "../chats/directory.ts";
import type { Chore, Chores } from "../chore.ts";
import type { Connection, Connections } from "../connections/connections.ts";
import type { Store } from "../store.ts";
import { type Address, OWNER, type People } from "./people.ts";

const MAX_ENTRIES = 10_000;
const LOOK_UPS_AT_ONCE = 20;

/** What an entry on the list can be made. */
export type Listing = Extract<Standing, "owner" | "member" | "blocked">;

export interface PersonView {
  seq: number;
  id: string;
  name: string | null;
  role: Standing;
  addresses: Address[];
}

export interface ContactView extends Contact {
  number: string | undefined;
}

interface Unsettled {
  seq: number;
  connection: string;
  typed: string;
  standing: Listing;
  address: string | null;
}

interface Parts {
  store: Store;
  channels: Channels;
  people: People;
  directory: Directory;
  connections: Connections;
  alerts: Alerts;
  scheduler: Chores;
}

/**
 * Turns what people type into roles. An entry may have to wait for the linked number, to learn its
 * country, and for the channel, to learn the address that it is really registered under.
 */
export class Allowlist extends RpcTarget implements Chore {
  constructor(private readonly parts: Parts) {
    super();
  }

  /** Refuses the whole list if one entry cannot be read. Resolves with the entries' names. */
  async set(connectionId: string, typed: string, standing: Listing): Promise<string[]> {
    const { connections, people, channels } = this.parts;
    const connection = connections.get(connectionId);
    const entries = this.check(connection.channel, typed, standing, connection.self);
    const isOwner = ([, entry]: [string, Entry]): boolean =>
      entry.kind === "person" && people.peek(connection.channel, [entry.address])?.id === OWNER;
    if (standing === "blocked" && entries.some(isOwner)) {
      throw new Refusal("invalid", "The owner cannot be blocked.");
    }
    if (entries.some(([, { kind }]) => kind === "everyone")) {
      await connections.update(connection.id, { allowsEveryone: standing !== "blocked" });
    }
    if (standing === "blocked") this.parts.store.run("UPDATE unsettled SET overrules = 0");
    if (standing === "owner") people.detach(connection.channel, OWNER);
    for (const [text, entry] of entries) this.#apply(connection, text, entry, standing);
    this.parts.scheduler.wake();

    const { linking } = channels.of(connection.channel);
    return entries.map(([text, it]) => ("address" in it && linking?.display(it.address)) || text);
  }

  /** Reads a list without storing it. */
  check(channel: string, typed: string, standing: Listing, self?: string[]): [string, Entry][] {
    const texts = this.#linking(channel).splitEntries(typed);
    if (texts.length === 0) throw new Refusal("invalid", "Give at least one number or id.");
    if (texts.length > MAX_ENTRIES) {
      throw new Refusal("too_large", `A list may hold ${MAX_ENTRIES} entries at most.`);
    }
    const read = this.#reader(channel, self);
    return texts.map((text) => {
      const entry = read(text);
      if (entry.kind === "invalid") throw new Refusal("invalid", entry.reason);
      const isOnePerson = texts.length === 1 && entry.kind !== "group" && entry.kind !== "everyone";
      if (standing === "owner" && !isOnePerson) {
        throw new Refusal("invalid", `The owner is one person, and "${typed}" is not.`);
      }
      return [text, entry];
    });
  }

  people({ cursor, limit }: PageQuery): Page<PersonView> {
    const { people } = this.parts;
    const views = people.list(cursor, limit + 1).map(({ seq, id, name, standing }) => {
      return { seq, id, name, role: standing, addresses: people.addressesOf(id) };
    });
    return pageOf(views, limit);
  }

  /** The address book of the owner's own phone is for the owner alone. */
  async contacts(id: string, query: string, asker: Role): Promise<ContactView[]> {
    const { channel, mode, wasSelfChat } = this.parts.connections.get(id);
    if ((mode === "self-chat" || wasSelfChat) && asker !== "owner") {
      throw new Refusal("forbidden", "Only the owner can search their own phone's contacts.");
    }
    const { linking } = this.parts.channels.of(channel);
    const found = query ? await linking?.contacts?.(id, query) : [];
    return (found ?? []).map((it) => ({ ...it, number: linking?.display(it.address) }));
  }

  isSettled(connection: string): boolean {
    return !this.parts.store.one(
      "SELECT 1 FROM unsettled WHERE connection = ? LIMIT 1",
      connection,
    );
  }

  due(): number | undefined {
    return this.#ready() ? 0 : undefined;
  }

  async work(): Promise<void> {
    const connection = this.#ready();
    if (!connection) return;
    this.#giveCountries(connection);

    const { store, people } = this.parts;
    const rows = store.all<Unsettled & { address: string }>(
      "SELECT * FROM unsettled WHERE connection = ? ORDER BY seq LIMIT ?",
      connection.id,
      LOOK_UPS_AT_ONCE,
    );
    if (rows.length === 0) return;
    const asked = rows.map(({ address }) => address);
    const found = await this.#linking(connection.channel).lookUp?.(connection.id, asked);
    for (const { seq, address, standing } of rows) {
      const registered = found?.[address] ?? [];
      const person = people.recognise(connection.channel, { addresses: [address, ...registered] });
      const overrules = store.one("SELECT 1 FROM unsettled WHERE seq = ? AND overrules", seq);
      if (overrules && standing === "member")
        people.setStanding(connection.channel, address, standing);
      if (person?.id === OWNER) this.#addressOwner(connection, [...registered, address]);
      store.run("DELETE FROM unsettled WHERE seq = ?", seq);
    }
  }

  /** The owner is written to before they have written, which works only at a registered address. */
  #addressOwner({ id, self = [] }: Connection, addresses: string[]): void {
    if (addresses.some((address) => self.includes(address))) return;
    const { directory } = this.parts;
    const chat = directory.ensure(addresses, { connection: id, kind: "person", person: OWNER });
    directory.refresh(chat, { ...chat, address: addresses[0] ?? chat.address });
  }

  #ready(): Connection | undefined {
    const { connections } = this.parts;
    return connections.all().find(({ id, state }) => state === "connected" && !this.isSettled(id));
  }

  /** The owner's own entry goes first, since the others take its country. */
  #giveCountries(connection: Connection): void {
    const rows = this.parts.store.all<Unsettled>(
      `SELECT * FROM unsettled WHERE connection = ? AND address IS NULL
       ORDER BY standing <> 'owner', seq`,
      connection.id,
    );
    for (const { seq, typed, standing } of rows) {
      this.parts.store.run("DELETE FROM unsettled WHERE seq = ?", seq);
      const entry = this.#reader(connection.channel, connection.self)(typed);
      this.#apply(connection, typed, entry, standing);
    }
  }

  #apply(connection: Connection, typed: string, entry: Entry, standing: Listing): void {
    const { store, people, directory, alerts } = this.parts;
    if (entry.kind === "group") {
      directory.setAllowed(connection.id, entry.address, standing !== "blocked");
    } else if (entry.kind === "invalid") {
      const text = `I left an entry off the allowlist. ${literal(entry.reason)}`;
      alerts.raise({ topic: `entry/${typed}`, text, oncePerMs: DAY });
    } else if (entry.kind === "person") {
      people.setStanding(connection.channel, entry.address, standing);
    }
    if (entry.kind === "needs-country" || (entry.kind === "person" && entry.needsLookUp)) {
      store.run(
        "INSERT INTO unsettled (connection, typed, standing, address) VALUES (?, ?, ?, ?)",
        connection.id,
        typed,
        standing,
        entry.kind === "person" ? entry.address : null,
      );
    }
  }

  #reader(channel: string, self: string[] | undefined): (typed: string) => Entry {
    const linking = this.#linking(channel);
    const owners = this.parts.people.addressesOf(OWNER).filter((it) => it.channel === channel);
    const homes = [...owners.map(({ address }) => address), ...(self ?? [])];
    return (typed) => linking.readEntry(typed, homes, self !== undefined);
  }

  #linking(channel: string): Linking {
    const { linking, title } = this.parts.channels.of(channel);
    if (!linking) throw new Refusal("invalid", `There is no allowlist for ${title}.`);
    return linking;
  }
}
