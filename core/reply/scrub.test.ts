import * as fc from "fast-check";
import { expect, test } from "vitest";
import { scrubSecrets } from "./scrub.ts";

// Built here so that no scanner takes this file for a leak.
const random = (length) => "q7Zk2LmP9vRt4BnW".repeat(10).slice(0, length);
const keyLine = (edge) => `-----${edge} RSA PRIVATE KEY-----`;

test.each([
  ...["sk-", "sk-proj-", "sk-ant-api03-", "sk-or-v1-", "gsk_", "xai-", "hf_", "sk_live_"].map(
    (prefix) => prefix + random(48),
  ),
  ...["ghp_", "github_pat_", "xoxb-1234-", "AIza", "ya29.", "GOCSPX-", "1//0", "erd_"].map(
    (prefix) => prefix + random(44),
  ),
  `erd_0b9f6c1e-52d3-4a7e-9c11-3f2a8d7e6b50_${random(43)}`,
  `erd_w1.${random(43)}`,
  `AKIA${random(16).toUpperCase()}`,
  `123456789:AA${random(33)}`,
  `eyJ${random(17)}.eyJ${random(30)}.${random(43)}`,
  `${keyLine("BEGIN")}\n${random(64)}\n${random(7)}=\n${keyLine("END")}`,
  `${keyLine("BEGIN")}\\n${random(64)}\\n${random(64)}`,
])("hides %s", (secret) => {
  expect(scrubSecrets(`Use "${secret}". Done`, [])).toBe('Use "[secret]". Done');
});

test.each([
  ["postgres://ann:p@ss-w0rd@db.test/app", "postgres://ann:[secret]@db.test/app"],
  ["redis://:hunter2@db.test:6379", "redis://:[secret]@db.test:6379"],
  [`https://t.test/bot123456789:AA${random(33)}/getMe`, "https://t.test/[secret]/getMe"],
  [`aws_secret_access_key = ${random(40)}`, "aws_secret_access_key = [secret]"],
])("hides only the credential in %s", (text, expected) => {
  expect(scrubSecrets(text, [])).toBe(expected);
});

test.each([
  "A risk-free task-management-system-for-everyone",
  "commit 9fceb02d0ae598e95dc970b74767f19372d61af8",
  "0b9f6c1e-52d3-4a7e-9c11-3f2a8d7e6b50",
  "https://news.test/sk-hynix-posts-record-q3-profit-in-2026",
  "https://a.test:8443/@ann?mail=a@b.test",
  "sk-xxxxxxxxxxxxxxxxxxxxxxxx or sk-your-api-key-goes-here or erd_…",
  "AKIAIOSFODNN7EXAMPLE",
  "postgres://user:password@host/db and postgres://user:${DB_PASSWORD}@host/db",
  `${keyLine("BEGIN")}\n...\n${keyLine("END")}`,
])("spares %s", (text) => {
  expect(scrubSecrets(text, [])).toBe(text);
});

test("ignores short known secrets, and hides all of one that holds another", () => {
  const known = ["", "ollama", "correct horse", "correct horse battery"];
  expect(scrubSecrets("ollama: correct horse battery", known)).toBe("ollama: [secret]");
});

test("hides a known secret whatever its characters and neighbours", async () => {
  await fc.assert(
    fc.property(fc.string({ minLength: 12 }), fc.string(), (secret, around) => {
      expect(scrubSecrets(around + secret + around + secret, [secret])).not.toContain(secret);
    }),
    { seed: 1 },
  );
});
