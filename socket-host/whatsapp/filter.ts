import type { Account } from "./account.ts";

/** Whether the Worker only listens to this chat. A party is the chat's list of addresses. */
export function isListened({ settings }: Account, party: string[]): boolean {
  return party.some((jid) => settings.listen?.includes(jid));
}

/** Whether the chat is open only for an errand, so that nothing goes there unless approved. */
export function isErrand({ settings }: Account, party: string[]): boolean {
  return party.some((jid) => settings.errands?.includes(jid));
}

/** Whether what happens in this chat may leave the host. */
export function isForwarded(account: Account, party: string[]): boolean {
  const { settings, addresses } = account;
  const isChosen = isListened(account, party) || isErrand(account, party);
  return settings.forward === "all" || addresses.isSelf(party[0]) || isChosen;
}
