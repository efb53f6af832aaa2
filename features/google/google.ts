import { RpcTarget } from "cloudflare:workers";
import type { Config } from "../../core/config.ts";
import { newId } from "../../core/ids.ts";
import { type Actor, hasRole, inPrivate } from "../../core/policy/actor.ts";
import { isRefusal, Refusal } from "../../core/refusal.ts";
import { literal } from "../../core/reply/literal.ts";
import { DAY } from "../../core/time/wait.ts";
import { keyedHash } from "../accounts/keyed.ts";
import type { Alerts } from "../alerts/alerts.ts";
import type { Homes } from "../chats/homes.ts";
import { type Grantor, type Integration, Integrations } from "../integrations/integrations.ts";
import type { People } from "../people/people.ts";
import type { Settings } from "../settings/settings.ts";
import type { Store } from "../store.ts";
import { abilitiesIn, type Ability, grantOf, PRIVATE_CALENDAR } from "./abilities.ts";
import { AccessTokens } from "./access-tokens.ts";
import { type Client, emailOf, redirectUri, requestTokens, revoke, type Tokens } from "./oauth.ts";
import { type ApiRequest, send } from "./transport.ts";

const MAX_ACCOUNTS_EACH = 5;
const CLIENT = "google-client";

interface AccountConfig {
  email: string;
  abilities: Ability[];
  /** A refresh token works only with the client that it was given to. */
  client: string;
  /** New with every consent. */
  consent: string;
}

/** Its secret is the refresh token. */
type Stored = Integration<AccountConfig>;

export interface AccountView {
  id: string;
  email: string;
  abilities: Ability[];
  needsReconnecting: boolean;
}

interface Parts {
  config: Config;
  store: Store;
  settings: Settings;
  people: People;
  homes: Homes;
  alerts: Alerts;
}

export function mayUseGoogle(actor: Actor): boolean {
  return inPrivate(actor) && hasRole(actor.person.role, "member");
}

/**
 * People's Google accounts. Every call to Google leaves from here, so no token reaches a chat, whose
 * account it is gets checked in one place, and no call counts against a chat's outside calls.
 */
export class Google extends RpcTarget implements Grantor {
  readonly #clients: Integrations<{ id: string }>;
  readonly #accounts: Integrations<AccountConfig>;
  readonly #tokens: AccessTokens;

  constructor(private readonly parts: Parts) {
    super();
    this.#clients = new Integrations(parts, CLIENT);
    this.#accounts = new Integrations(parts, "google");
    this.#tokens = new AccessTokens(parts);
  }

  grantsFor(actor: Actor): string[] {
    const working = this.#working(actor);
    const calendars = working.filter(({ config }) => config.abilities.includes("calendar-write"));
    const isPrivate = ({ id }: Stored): boolean =>
      this.parts.store.kv.get(`google/private/${id}`) === true;
    return [
      ...new Set(working.flatMap(({ config }) => config.abilities.map(grantOf))),
      ...(calendars.length > 0 && calendars.every(isPrivate) ? [PRIVATE_CALENDAR] : []),
    ];
  }

  promptFor(actor: Actor): string {
    const names = this.list(actor).map(({ email, needsReconnecting }) =>
      needsReconnecting ? `${email} (unusable until they reconnect it in the dashboard)` : email,
    );
    if (names.length === 0) return "";
    const choice = names.length > 1 ? " Searches cover all; other tools default to the first." : "";
    return `Their Google accounts: ${names.join(", ")}.${choice}`;
  }

  clientId(): string | undefined {
    return this.#client()?.id;
  }

  hasClientSecret(secret: string): boolean {
    return this.#client()?.secret === secret;
  }

  async setClient({ id, secret }: Client): Promise<void> {
    await this.#clients.save({ id: CLIENT, person: null, config: { id }, secret });
  }

  list(actor: Actor): AccountView[] {
    return this.#own(actor).map((it) => ({
      id: it.id,
      email: it.config.email,
      abilities: it.config.abilities,
      needsReconnecting: this.#isDead(it),
    }));
  }

  /** Ends a consent: adds the account, or renews it if the person has it already. */
  async addAccount(actor: Actor, code: string, verifier: string): Promise<void> {
    const { config } = this.parts;
    const client = this.#requireClient();
    const tokens = await requestTokens(config, client, {
      grant_type: "authorization_code",
      code,
      code_verifier: verifier,
      redirect_uri: redirectUri(config),
    });
    if (!tokens?.refresh_token) {
      throw new Refusal("invalid", "Google gave no lasting access for that code. Connect again.");
    }
    const email = await emailOf(config, tokens);
    const own = this.#own(actor);
    const known = own.find((it) => it.config.email === email);
    if (!known && own.length >= MAX_ACCOUNTS_EACH) {
      throw new Refusal("too_large", `You can connect ${MAX_ACCOUNTS_EACH} Google accounts.`);
    }
    const id = known?.id ?? keyedHash(config, "google", actor.person.id, email);
    const abilities = abilitiesIn(tokens.scope);
    await this.#accounts.save({
      id,
      person: actor.person.id,
      config: { email, abilities, client: client.id, consent: newId() },
      secret: tokens.refresh_token,
    });
    await this.#tokens.keep(id, tokens);
    if (abilities.includes("calendar-write")) await this.isCalendarPrivate(actor, email);
  }

  /** Resolves with whether Google has withdrawn the access too. */
  async disconnect(actor: Actor, id: string): Promise<boolean> {
    const { store, config } = this.parts;
    const account = this.#own(actor).find((it) => it.id === id);
    if (!account) throw new Refusal("not_found", "You have no such Google account.");
    await this.#accounts.remove(id);
    this.#tokens.forget(id);
    for (const note of ["dead", "private"]) store.kv.delete(`google/${note}/${id}`);
    // Google withdraws a whole account's consent, also from anyone else here who connected it.
    const isShared = this.#accounts.all().some((it) => it.config.email === account.config.email);
    return !isShared && revoke(config, account.secret ?? "");
  }

  /** The addresses of the actor's accounts that can do this, or just the one named. */
  able(actor: Actor, ability: Ability, named?: string): string[] {
    const emails = this.#working(actor)
      .filter(({ config }) => config.abilities.includes(ability))
      .map(({ config }) => config.email)
      .filter((email) => !named || email === named);
    if (emails.length > 0) return emails;
    throw new Refusal("forbidden", "No such Google account of yours is connected and allows that.");
  }

  async request(actor: Actor, email: string, request: ApiRequest): Promise<Uint8Array> {
    const account = this.#working(actor).find(({ config }) => config.email === email);
    if (!account) throw new Refusal("forbidden", "That Google account is not connected.");
    return send(this.parts.config, request, (rejected) =>
      this.#tokens.get(account.id, () => this.#renew(actor, account), rejected),
    );
  }

  /** Asks Google who can read the main calendar, and remembers. In doubt, others can. */
  async isCalendarPrivate(actor: Actor, email: string): Promise<boolean> {
    const { kv } = this.parts.store;
    let isPrivate = false;
    try {
      const request = { api: "calendar", path: "calendars/primary/acl" } as const;
      const answer = new TextDecoder().decode(await this.request(actor, email, request));
      const { items, nextPageToken } = JSON.parse(answer) as Sharing;
      const showsNothing = ({ role, scope }: SharingRule): boolean =>
        role === "none" || role === "freeBusyReader" || scope.value?.toLowerCase() === email;
      isPrivate = !nextPageToken && items?.every(showsNothing) === true;
    } catch (error) {
      if (!isRefusal(error)) throw error;
    }
    const account = this.#own(actor).find(({ config }) => config.email === email);
    if (account) kv.put(`google/private/${account.id}`, isPrivate);
    return isPrivate;
  }

  async #renew(actor: Actor, { id, config, secret = "" }: Stored): Promise<Tokens> {
    const { store, alerts, homes } = this.parts;
    const grant = { grant_type: "refresh_token", refresh_token: secret };
    const tokens = await requestTokens(this.parts.config, this.#requireClient(), grant);
    if (tokens) return tokens;
    store.kv.put(`google/dead/${id}`, config.consent);
    const news = `Google has ended my access to ${config.email}.`;
    alerts.raise({
      topic: `google/${id}/${config.consent}`,
      text: literal(
        `${news} Reconnect it on the dashboard's Google page. If this happens every week, ` +
          "the Google Cloud project is still in Testing, and an admin should publish it.",
      ),
      oncePerMs: DAY,
      chat: homes.of(actor.person.id),
    });
    throw new Refusal("unauthorized", `${news} It needs reconnecting.`);
  }

  #own(actor: Actor): Stored[] {
    if (!mayUseGoogle(actor)) return [];
    return this.#accounts.all().filter(({ person }) => person === actor.person.id);
  }

  #working(actor: Actor): Stored[] {
    return this.#own(actor).filter((it) => !this.#isDead(it));
  }

  #isDead({ id, config: { client, consent } }: Stored): boolean {
    return client !== this.clientId() || this.parts.store.kv.get(`google/dead/${id}`) === consent;
  }

  #client(): Client | undefined {
    const [client] = this.#clients.all();
    return client && { id: client.config.id, secret: client.secret ?? "" };
  }

  #requireClient(): Client {
    const client = this.#client();
    if (!client) throw notSetUp();
    return client;
  }
}

interface SharingRule {
  role: string;
  scope: { value?: string };
}

interface Sharing {
  items?: SharingRule[];
  nextPageToken?: string;
}

export function notSetUp(): Refusal {
  return new Refusal(
    "conflict",
    "Google is not set up. An admin adds a client ID and secret on the dashboard's Google page.",
  );
}
