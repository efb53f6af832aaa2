import { DatabaseSync } from "node:sqlite";

const SQLITE_BUSY = 5;

/** Kept here because a collected connection would close, and so unlock. */
const held = new Set<DatabaseSync>();

/**
 * Takes a lock that the system releases when this process ends, however it ends.
 * Gives the function that releases it sooner, or undefined if another process keeps it.
 */
export function tryLock(file: string, waitMs: number): (() => void) | undefined {
  const database = new DatabaseSync(file, { timeout: waitMs });
  try {
    database.exec("PRAGMA journal_mode = MEMORY; BEGIN EXCLUSIVE");
  } catch (error) {
    database.close();
    if (error instanceof Error && "errcode" in error && error.errcode === SQLITE_BUSY)
      return undefined;
    throw error;
  }
  held.add(database);
  return () => {
    held.delete(database);
    database.close();
  };
}
