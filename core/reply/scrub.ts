const REDACTED = "[secret]";

/** Anything shorter is too likely to be an ordinary word as well. */
const MIN_KNOWN_LENGTH = 12;

const TOKEN_SHAPES = [
  /erd_[\w.-]{19,}[\w-]/, // Errand
  /sk-[\w-]{20,}/, // OpenAI, Anthropic, OpenRouter, DeepSeek
  /(?:[sr]k_(?:live|test)_|whsec_|gsk_|xai-|pplx-|hf_|r8_|npm_)[A-Za-z\d]{24,}/,
  /(?:nvapi-|tvly-|glpat-|github_pat_|gh[pousr]_|GOCSPX-)[\w-]{20,}/,
  /(?:xox[abeprs]|xapp)-\d[\w-]{18,}/, // Slack
  /(?:AKIA|ASIA)[A-Z\d]{16}(?![A-Za-z\d])/, // AWS
  /AIza[\w-]{35,}|ya29\.[\w-]{2,}(?:\.[\w-]+)?|1\/\/0[\w-]{40,}/, // Google
  /(?:bot)?\d{6,12}:A[\w-]{33,}/, // Telegram
  /(?<![_-])eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]{16,}/, // JWT
];
const TOKEN = new RegExp(
  `(?<![A-Za-z\\d])(?:${TOKEN_SHAPES.map((shape) => shape.source).join("|")})`,
  "g",
);

/** A block that was cut short has no end line, and its body is as secret. */
const PRIVATE_KEY =
  /-----BEGIN [A-Z\d ]{0,20}PRIVATE KEY(?: BLOCK)?-----(?:(?:(?!-----)[^])*-----END [A-Z\d ]{0,40}-----|(?:(?:\s|\\n)+[A-Za-z\d+/=]{16,})+)/g;
const KEY_MATERIAL = /[A-Za-z\d+/]{16}/;

const URL_PASSWORD = /(:\/\/[^\s:/?#@"<>]*:)([^\s/?#"<>]+)(?=@[\w[])/g;
const AWS_SECRET = /(secret_?access_?key["']?\s{0,3}[=:]\s{0,3}["']?)([A-Za-z\d+/]{40})/gi;

const PLACEHOLDER = /x{6}|example|placeholder|your[_-]|^[$[{%][\w{}]+[\]}%]?$|^[*.…x]+$/i;
const STOCK_PASSWORD = /^(?:my|your|db_)?(?:pass(?:word|wd)?|pwd|secret|token)$/i;

/** Words joined by dashes, as in a link to `sk-hynix-posts-record-profit-in-2026`. */
function isWords(token: string): boolean {
  return token
    .split(/[_.-]/)
    .every((word) => /^(?:[A-Z]?[a-z]{0,15}|[A-Z]{1,15}|[a-zA-Z]{0,3}\d{1,8}[a-z]?)$/.test(word));
}

function hideToken(token: string): string {
  return PLACEHOLDER.test(token) || isWords(token) ? token : REDACTED;
}

function hideValue(whole: string, name: string, value: string): string {
  return PLACEHOLDER.test(value) || STOCK_PASSWORD.test(value) ? whole : name + REDACTED;
}

/** Replaces the known secrets, and anything shaped like a credential, with `[secret]`. */
export function scrubSecrets(text: string, known: readonly string[]): string {
  return known
    .filter((secret) => secret.length >= MIN_KNOWN_LENGTH)
    .toSorted((a, b) => b.length - a.length) // One secret may hold another.
    .reduce((scrubbed, secret) => scrubbed.replaceAll(secret, REDACTED), text)
    .replace(PRIVATE_KEY, (block) => (KEY_MATERIAL.test(block) ? REDACTED : block))
    .replace(URL_PASSWORD, hideValue)
    .replace(AWS_SECRET, hideValue)
    .replace(TOKEN, hideToken);
}
