/** Each is tried in order, since a browser names those that it descends from as well. */
const BROWSERS = Object.entries({
  Edge: /Edg(e|A|iOS)?\//,
  Opera: /OPR\//,
  "Samsung Internet": /SamsungBrowser\//,
  Firefox: /Firefox\/|FxiOS\//,
  Chrome: /Chrome\/|CriOS\//,
  Safari: /Safari\//,
});
const SYSTEMS = Object.entries({
  iPhone: /iPhone/,
  iPad: /iPad/,
  Android: /Android/,
  ChromeOS: /CrOS/,
  Windows: /Windows/,
  macOS: /Macintosh/,
  Linux: /Linux/,
});

/** "Firefox on Linux", or a script's own name, such as "curl". */
export function deviceOf(userAgent = ""): string {
  const [browser, system] = [BROWSERS, SYSTEMS].map(
    (names) => names.find(([, sign]) => sign.test(userAgent))?.[0],
  );
  const program = browser ?? /^[\w.-]{1,30}/.exec(userAgent)?.[0] ?? "Unknown device";
  return system ? `${program} on ${system}` : program;
}
