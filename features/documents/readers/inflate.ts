import { Inflate } from "fflate";

/** Deflate packs about 1,000 to 1 at best, so one step never holds more than 4 MB. */
const STEP = 4096;

/** Unpacks piece by piece, so that `take` can stop a bomb by throwing. */
export function inflate(packed: Uint8Array, take: (piece: Uint8Array) => void): void {
  const inflater = new Inflate(take);
  for (let at = 0; at < packed.length; at += STEP) {
    inflater.push(packed.subarray(at, at + STEP), at + STEP >= packed.length);
  }
}
