/**
 * Returns `wanted` if it is neither empty nor taken, else a new id, and marks it as taken. A new id
 * is nine alphanumerics, which every provider accepts, and depends only on the ids before it.
 */
export function claimCallId(taken: Set<string>, wanted: string): string {
  let id = wanted;
  for (let number = taken.size; !id || taken.has(id); number++) {
    id = `call${number.toString(36).padStart(5, "0")}`;
  }
  taken.add(id);
  return id;
}
