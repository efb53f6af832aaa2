import type { Account } from "./account.ts";

/** Whether the Worker only listens to this chat. A party is the chat's list of addresses. */
export function isListened({ settings }: Account, party: string[]): boolean {
  return party.some((jid) => settings.listen?.includes(jid));
}

/** Whether what happens in this chat may leave the host. */
export function isForwarded(account: Account, party: string[]): boolean {
  const { settings, addresses } = account;
  return settings.forward === "all" || addresses.isSelf(party[0]) || isListened(account, party);
}
