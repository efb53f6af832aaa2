export interface Need {
  narrowest: number;
  widest: number;
}

export const sum = (numbers: number[]): number => numbers.reduce((total, one) => total + one, 0);

/** Shares a width among columns as a browser does, so that words break last. */
export function columnWidths(needs: Need[], room: number): number[] {
  const most = sum(needs.map((need) => need.widest));
  if (most <= room) return needs.map((need) => need.widest + (room - most) / needs.length);
  const least = sum(needs.map((need) => need.narrowest));
  if (least <= room) {
    const share = (room - least) / (most - least);
    return needs.map(({ narrowest, widest }) => narrowest + (widest - narrowest) * share);
  }
  // One long address must not squeeze the amounts beside it.
  const sorted = needs.map((need) => need.narrowest).sort((a, b) => a - b);
  const cap = Math.max(
    ...sorted.map((_, index) => (room - sum(sorted.slice(0, index))) / (sorted.length - index)),
  );
  return needs.map((need) => Math.min(need.narrowest, cap));
}
