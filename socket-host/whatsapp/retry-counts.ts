import type { CacheStore } from "@whiskeysockets/baileys";

const MAX_ENTRIES = 1000;

/** Counts requests to resend across reconnects, so that an unreadable message cannot loop. */
export function retryCounts(): CacheStore {
  const counts = new Map<string, unknown>();
  return {
    get: <Value>(key: string) => counts.get(key) as Value | undefined,
    set(key, value) {
      counts.set(key, value);
      const [oldest] = counts.keys();
      if (oldest && counts.size > MAX_ENTRIES) counts.delete(oldest);
    },
    del: (key) => void counts.delete(key),
    flushAll: () => counts.clear(),
  };
}
