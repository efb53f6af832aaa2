/**
 * How long a test waits for something that is sure to come. Only a failing test waits this long,
 * so it is set for a machine that is many times overloaded.
 */
export const PATIENCE_MS = 90_000;
