/** A random id of lower-case hex digits, fit for a URL or an object's name. */
export function newId(bytes = 8): string {
  const random = crypto.getRandomValues(new Uint8Array(bytes));
  return Array.from(random, (byte) => byte.toString(16).padStart(2, "0")).join("");
}
