import { setTimeout as sleep } from "node:timers/promises";

/** Together they stay below a person's burst and the loop guard's patience, which are both 60. */
const WARM_UP_ROUNDS = 5;
const ROUNDS = 31;
/** Lets what follows a reply, such as its report, finish before the next case starts. */
const GAP_MS = 60;

/** Nearest rank. */
export function percentile(values: number[], share: number) {
  return values.toSorted((a, b) => a - b)[Math.ceil(share * values.length) - 1]!;
}

/**
 * Times the cases in turn, in an order that flips each round, so that the machine's noise falls on
 * all alike. Resolves with each one's median in milliseconds.
 */
export async function medians<Name extends string>(
  cases: Record<Name, (round: number) => Promise<unknown>>,
  rounds = ROUNDS,
) {
  const names = Object.keys(cases) as Name[];
  const times = new Map(names.map((name) => [name, [] as number[]]));
  for (let round = 0; round < WARM_UP_ROUNDS + rounds; round++) {
    for (const name of round % 2 ? names.toReversed() : names) {
      const start = performance.now();
      await cases[name](round);
      if (round >= WARM_UP_ROUNDS) times.get(name)!.push(performance.now() - start);
      await sleep(GAP_MS);
    }
  }
  const entries = names.map((name) => [name, percentile(times.get(name)!, 0.5)]);
  return Object.fromEntries(entries) as Record<Name, number>;
}
