import type { BinaryNode, GroupMetadata, WASocket } from "@whiskeysockets/baileys";
import { faultOf, log } from "../../core/log.ts";
import { HOUR } from "../timings.ts";
import { within } from "../waiting.ts";
import { isLid, plainJid } from "./addresses.ts";
import type { Named } from "./contacts.ts";

const MAX_GROUPS = 50;
/** Incoming messages wait for their group's subject, but not for long and not again and again. */
const SUBJECT_WAIT_MS = 3000;
const RETRY_SUBJECT_MS = 60_000;

interface Cached {
  at: number;
  metadata: Promise<GroupMetadata>;
  /** Never rejects, and settles within `SUBJECT_WAIT_MS`. */
  loaded: Promise<void>;
  subject?: string;
  hasFailed: boolean;
}

/** One socket's knowledge of groups. Without it, every send to a group would ask the server. */
export class Groups {
  readonly #socket: WASocket;
  readonly #cache = new Map<string, Cached>();
  #joined: { at: number; groups: Promise<Named[]> } | undefined;

  constructor(socket: WASocket) {
    this.#socket = socket;
    // Every change to a group's members, subject or timer arrives as one of these.
    socket.ws.on("CB:notification,type:w:gp2", ({ attrs }: BinaryNode) => {
      this.#cache.delete(attrs.from ?? "");
      this.#joined = undefined;
    });
    socket.ws.on("CB:ib,,dirty", () => {
      this.#cache.clear();
      this.#joined = undefined;
    });
  }

  /** Every group that the account is in. */
  joined(): Promise<Named[]> {
    if (this.#joined && Date.now() - this.#joined.at < HOUR) return this.#joined.groups;
    const groups = this.#socket.groupFetchAllParticipating().then(
      (all) =>
        Object.values(all)
          // A community holds groups, and is not a chat itself.
          .filter(({ isCommunity }) => !isCommunity)
          .map(({ id, subject }) => ({ jid: id, saved: subject, own: null })),
      (error: unknown) => {
        this.#joined = undefined;
        throw error;
      },
    );
    this.#joined = { at: Date.now(), groups };
    return groups;
  }

  metadata(jid: string): Promise<GroupMetadata> {
    return this.#lookUp(jid, 0).metadata;
  }

  loadSubject(jid: string): Promise<void> {
    return this.#lookUp(jid, RETRY_SUBJECT_MS).loaded;
  }

  subject(jid: string): string | undefined {
    return this.#cache.get(jid)?.subject;
  }

  #lookUp(jid: string, keepFailureMs: number): Cached {
    const known = this.#cache.get(jid);
    const isFresh = known && Date.now() - known.at < (known.hasFailed ? keepFailureMs : HOUR);
    const cached = isFresh ? known : this.#fetch(jid);
    this.#cache.delete(jid);
    this.#cache.set(jid, cached);
    const [leastRecent] = this.#cache.keys();
    if (leastRecent && this.#cache.size > MAX_GROUPS) this.#cache.delete(leastRecent);
    return cached;
  }

  #fetch(jid: string): Cached {
    const metadata = this.#socket.groupMetadata(jid).then((group) => this.#learnAddresses(group));
    const loading = metadata.then(
      ({ subject }) => void (cached.subject = subject),
      (error: unknown) => {
        cached.hasFailed = true;
        log("warn", "host.group-unreadable", faultOf(error));
      },
    );
    const cached: Cached = {
      at: Date.now(),
      metadata,
      loaded: within(SUBJECT_WAIT_MS, loading),
      hasFailed: false,
    };
    return cached;
  }

  /** The member list is often the only place that gives a mentioned person's other address. */
  async #learnAddresses(group: GroupMetadata): Promise<GroupMetadata> {
    const pairs = group.participants.flatMap(({ id, lid, phoneNumber }) => {
      const jids = [id, lid, phoneNumber].flatMap((jid) => plainJid(jid) ?? []);
      const pair = { lid: jids.find(isLid), pn: jids.find((jid) => !isLid(jid)) };
      return pair.lid && pair.pn ? [{ lid: pair.lid, pn: pair.pn }] : [];
    });
    await this.#socket.signalRepository.lidMapping.storeLIDPNMappings(pairs);
    return group;
  }
}
