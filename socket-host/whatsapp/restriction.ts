import type { ReachoutTimelockState } from "@whiskeysockets/baileys";
import type { LinkContext } from "../channel.ts";
import { Note } from "../note.ts";
import type { Problem } from "../status.ts";
import { DAY, HOUR } from "../timings.ts";

/** For a refusal that WhatsApp does not explain with a time lock. */
const UNEXPLAINED_MS = 6 * HOUR;

/** WhatsApp's ban on starting chats. Trying regardless is reported to lengthen it. */
export class Restriction {
  readonly #state: Note<{ since: number; until: number; isTimeLock: boolean }>;
  readonly #onChange: () => void;
  #expiry: NodeJS.Timeout | undefined;

  constructor({ database, connection, signal }: LinkContext, onChange: () => void) {
    this.#state = new Note(database, connection, "whatsapp-restriction");
    this.#onChange = onChange;
    this.#watchExpiry();
    signal.addEventListener("abort", () => clearTimeout(this.#expiry));
  }

  get problem(): Problem | undefined {
    const state = this.#state.value;
    if (!state || state.until <= Date.now()) return undefined;
    // Only WhatsApp's own date is worth telling anyone.
    const until = state.isTimeLock ? state.until : undefined;
    return { code: "restricted", since: state.since, until };
  }

  /** A send drew error 463. */
  suspect(): void {
    if (!this.problem) this.#impose(Date.now() + UNEXPLAINED_MS, false);
  }

  follow({ isActive, timeEnforcementEnds }: ReachoutTimelockState): void {
    if (isActive) this.#impose(timeEnforcementEnds?.getTime() || Date.now() + DAY, true);
    else if (this.#state.value?.isTimeLock) this.#lift();
  }

  #lift(): void {
    this.#state.clear();
    this.#onChange();
  }

  #impose(until: number, isTimeLock: boolean): void {
    this.#state.set({ since: this.problem?.since ?? Date.now(), until, isTimeLock });
    this.#watchExpiry();
    this.#onChange();
  }

  #watchExpiry(): void {
    clearTimeout(this.#expiry);
    const until = this.problem && this.#state.value?.until;
    if (!until) return;
    const check = (): void => (this.problem ? this.#watchExpiry() : this.#lift());
    this.#expiry = setTimeout(check, Math.min(until - Date.now(), DAY));
  }
}
