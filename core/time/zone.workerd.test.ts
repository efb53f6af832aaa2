import { expect, test } from "vitest";
import { zoneNamed } from "./zone.ts";

test.each([
  ["europe/MADRID", "Europe/Madrid"],
  ["America/Argentina/Buenos Aires", "America/Argentina/Buenos_Aires"],
  ["madrid", "Europe/Madrid"],
  [" new york ", "America/New_York"],
  ["São Paulo", "America/Sao_Paulo"],
  ["Kathmandu", "Asia/Kathmandu"],
  ["Mumbai", "Asia/Kolkata"],
  ["Etc/GMT-2", "Etc/GMT-2"],
  ["utc", "UTC"],
  ["UTC+2", "+02:00"],
  ["GMT −3:30", "-03:30"],
  ["EST", "America/New_York"],
  ["IST", undefined],
  ["CST", undefined],
  ["UTC+25", undefined],
  ["2027-01-01T00:00Z", undefined],
  ["Narnia", undefined],
  ["", undefined],
])("the zone named %j", (typed, zone) => {
  expect(zoneNamed(typed)).toBe(zone);
});
