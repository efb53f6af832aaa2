const SECRETS = /(\/setup#|\/link\s{1,20})(?:[a-z0-9]{1,32}-[0-9a-f]{40}|[0-9a-f]{10})/gi;

/** Whoever may read a chat in the dashboard must not be able to become its person by that. */
export function hideLinks(text: string): string {
  return text.replace(SECRETS, "$1…");
}
