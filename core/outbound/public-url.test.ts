/** These tests only read strings. Nothing here can send a request. */
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { OwnServer } from "./own-server.ts";
import { fetchOver, publicUrl } from "./public-url.ts";

const words = (text: string) => text.trim().split(/\s+/);

test.each(
  words(`
    localhost LOCALHOST. a.localhost ⓛocalhost printer nas.local db.internal. x.home.arpa
    127.0.0.1 127.1 127.0.0.1. 2130706433 0x7f000001 0177.0.0.1 １２７。０。０。１ %31%32%37.0.0.1 0
    10.1.2.3 172.16.0.1 172.31.255.255 192.168.1.1:8080 169.254.169.254 100.64.0.1 198.18.0.1
    168.63.129.16 224.0.0.1 255.255.255.255 localhost.......... [::] [::1] [::127.0.0.1]
    [::ffff:10.0.0.1] [0:0:0:0:0:ffff:7f00:1] [64:ff9b::a00:1] [2002:a00:1::] [2001::1]
    [fe80::1] [fd00:ec2::254] [fec0::1] [ff02::1]
  `),
)("%s is not public", (host) => {
  expect(() => publicUrl(`http://${host}/`)).toThrow("private or local");
});

test.each(
  words(`
    example.com example.com. example.com:8443 localhost.example.com bücher.example 10.example.com
    172.15.255.255 172.32.0.1 100.128.0.1 223.255.255.255 [2606:4700::1]
  `),
)("%s is public", (host) => {
  expect(publicUrl(`https://${host}/a`).pathname).toBe("/a");
});

test.each(words("file:///etc/hosts ftp://example.com data:,a http://a@example.com http:// nope"))(
  "%s is no web address",
  (url) => expect(() => publicUrl(url)).toThrow(/http or https|user name/),
);

test("no way of writing a private IPv4 address passes", async () => {
  const octet = fc.nat(255);
  const start = fc.oneof(
    fc.tuple(fc.constantFrom(0, 10, 127), octet),
    fc.tuple(fc.constant(172), fc.integer({ min: 16, max: 31 })),
    fc.constantFrom([192, 168], [169, 254]),
  );
  const property = fc.property(start, octet, octet, ([a, b], c, d) => {
    const octets = [a!, b!, c, d];
    const number = octets.reduce((sum, it) => sum * 256 + it);
    const spellings = [
      octets.join("."),
      octets.map((it) => `0${it.toString(8)}`).join("."),
      `0x${number.toString(16)}`,
      `${number}`,
      `${a}.${number % 2 ** 24}`,
      `[::ffff:${octets.join(".")}]`,
    ];
    for (const host of spellings) expect(() => publicUrl(`http://${host}`)).toThrow("private");
  });
  await fc.assert(property, { seed: 5 });
});

test("the network is never asked to follow a redirect, or for a private address", async () => {
  const asked: unknown[] = [];
  const fetch = fetchOver({ fetch: async (...input) => (asked.push(input), new Response()) });
  await fetch("https://site.invalid", { redirect: "follow" });
  await expect(fetch("http://localhost")).rejects.toThrow("private");
  expect(asked).toEqual([["https://site.invalid/", { redirect: "manual" }]]);
});

test("the owner's own server may be local, and needs https if it is not", () => {
  const urls = "http://localhost:1/a https://a.example http://a.example https://a:b@a.example x";
  expect(words(urls).filter((url) => OwnServer.safeParse(url).success)).toEqual([
    "http://localhost:1/a",
    "https://a.example",
  ]);
});
