interface Need {
  /** The least width that breaks no word, and the width that wraps no line. */
  narrowest: number;
  widest: number;
}

export const sum = (numbers: number[]): number => numbers.reduce((total, one) => total + one, 0);

/** Shares a width among columns. The widest give way first, and words break last. */
export function columnWidths(needs: Need[], room: number): number[] {
  const spare = room - sum(needs.map((need) => need.widest));
  if (spare >= 0) return needs.map((need) => need.widest + spare / needs.length);
  const wordsFit = sum(needs.map((need) => need.narrowest)) <= room;
  const under = (cap: number): number[] =>
    needs.map(({ narrowest, widest }) =>
      wordsFit ? Math.max(narrowest, Math.min(widest, cap)) : Math.min(narrowest, cap),
    );
  let cap = 0;
  for (let step = room; step > 0.01; step /= 2) if (sum(under(cap + step)) <= room) cap += step;
  return under(cap);
}
