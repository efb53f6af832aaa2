import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import { parseWhen } from "./parse-when.ts";
import { describeMoment, nextRun, type Schedule, shortestGapMs } from "./schedule.ts";
import { DAY, HOUR, MINUTE } from "./wait.ts";

const MADRID = "Europe/Madrid";

function runs(schedule: Schedule, zone: string, after: number, until: number) {
  const found: number[] = [];
  let at = nextRun(schedule, zone, after);
  while (at !== undefined && at <= until) {
    expect(at).toBeGreaterThan(found.at(-1) ?? after);
    found.push(at);
    at = nextRun(schedule, zone, at);
  }
  return found;
}

const iso = (at: number) => new Date(at).toISOString().slice(0, 16);

async function runsOf(typed: string, from: string, days: number, zone = MADRID) {
  const now = Date.parse(from);
  const parsed = await parseWhen(typed, now, MADRID);
  if ("problem" in parsed) throw new Error(parsed.problem);
  return runs(parsed.schedule, zone, now, now + days * DAY).map(iso);
}

describe("clock changes in Madrid", () => {
  test("weekdays at 08:30 stay at 08:30", async () => {
    expect(await runsOf("weekdays 08:30", "2027-03-26T00:00Z", 4)).toEqual([
      "2027-03-26T07:30",
      "2027-03-29T06:30",
    ]);
  });

  describe.each(["daily 02:30", "30 2 * * *"])("%s", (typed) => {
    test("runs once just after the jump when 02:30 is missing", async () => {
      expect(await runsOf(typed, "2027-03-27T00:00Z", 3)).toEqual([
        "2027-03-27T01:30",
        "2027-03-28T01:00",
        "2027-03-29T00:30",
      ]);
    });

    test("runs once, at the first, when 02:30 is doubled", async () => {
      expect(await runsOf(typed, "2027-10-30T12:00Z", 2)).toEqual([
        "2027-10-31T00:30",
        "2027-11-01T01:30",
      ]);
    });
  });

  test.each(["2027-03-28T00:30Z", "2027-10-31T00:30Z", "2027-10-31T01:30Z"])(
    "in two hours is 7,200 seconds at %s",
    async (from) => {
      for (const typed of ["in two hours", "en 2 horas", "2小时后"]) {
        expect(await runsOf(typed, from, 1)).toEqual([iso(Date.parse(from) + 7_200_000)]);
      }
    },
  );

  test("tomorrow in any language is by tomorrow's offset", async () => {
    for (const typed of ["tomorrow at 9", "mañana a las 9"]) {
      expect(await runsOf(typed, "2027-03-27T12:00Z", 2)).toEqual(["2027-03-28T07:00"]);
    }
  });
});

test("the 31st is the last day of a short month, and comes back", async () => {
  expect(await runsOf("every month on the 31st", "2027-02-01T00:00Z", 90)).toEqual([
    "2027-02-28T08:00",
    "2027-03-31T07:00",
    "2027-04-30T07:00",
  ]);
});

test("a repeat moves with its person, unless it names a zone", async () => {
  const inTokyo = (typed: string) => runsOf(typed, "2027-01-06T12:00Z", 1, "Asia/Tokyo");
  expect(await inTokyo("every day at 9")).toEqual(["2027-01-07T00:00"]);
  expect(await inTokyo("every day at 9 UTC")).toEqual(["2027-01-07T09:00"]);
});

test("an elapsed interval keeps its beat after any absence", () => {
  const schedule: Schedule = { kind: "interval", every: 7, unit: "second", from: 3000 };
  expect(nextRun(schedule, MADRID, -DAY)).toBe(3000);
  expect(nextRun(schedule, MADRID, 3000 + 7e12)).toBe(10_000 + 7e12);
});

test.each([
  ["* * * * *", MINUTE],
  ["0,59 0,23 * * *", MINUTE],
  ["0,59 0,23 * * 1", 59 * MINUTE],
  ["*/25 * * * *", 10 * MINUTE],
  ["0 9,17 * * 1-5", 8 * HOUR],
  ["0 9 * * 1,4", 3 * DAY],
  ["0 9 1 * *", 28 * DAY],
])("the shortest gap of %s", (expression, gap) => {
  expect(shortestGapMs({ kind: "cron", expression })).toBe(gap);
});

test("a moment shows its year when far and its seconds when near", () => {
  const now = Date.parse("2027-12-31T22:00:05Z");
  expect(describeMoment(now + 2000, "UTC", now)).toBe("Friday 31 December at 22:00:07 (UTC)");
  expect(describeMoment(now + DAY, "+01:00", now)).toBe(
    "Saturday 1 January 2028 at 23:00 (UTC+01:00)",
  );
});

describe("against a clock watched every quarter of an hour", () => {
  const STEP = 15 * MINUTE;
  const zones =
    "Australia/Lord_Howe America/Santiago Asia/Kathmandu Africa/Cairo Europe/Madrid America/Havana America/St_Johns Pacific/Chatham Antarctica/Troll America/Nuuk Africa/Casablanca America/Los_Angeles";
  const windows = [
    ...zones.split(" ").flatMap((zone) =>
      ["2027-01-01T00:00Z", "2027-07-01T00:00Z"].map((from) => {
        const local = Temporal.Instant.from(from).toZonedDateTimeISO(zone);
        return { zone, change: (local.getTimeZoneTransition("next") ?? local).epochMilliseconds };
      }),
    ),
    { zone: "Pacific/Apia", change: Date.parse("2011-12-30T10:00Z") },
    { zone: "UTC", change: Date.parse("2027-03-01T00:00Z") },
    { zone: "UTC", change: Date.parse("2028-03-01T00:00Z") },
  ].map(({ zone, change }) => {
    const format = new Intl.DateTimeFormat("sv", {
      timeZone: zone,
      dateStyle: "short",
      timeStyle: "short",
    });
    const ticks = Array.from({ length: 4 * 96 }, (_, index) => {
      const at = change - 2 * DAY + index * STEP;
      return { at, wall: Date.parse(`${format.format(at).replace(" ", "T")}Z`) };
    });
    return { zone, ticks };
  });

  /** A run is due whenever the clock first reaches or passes a matching time. */
  function watch(ticks: { at: number; wall: number }[], matches: (wall: Date) => boolean) {
    let reached = ticks[0]?.wall ?? 0;
    return ticks.flatMap(({ at, wall }) => {
      let due = false;
      for (; reached < wall; reached += STEP) due ||= matches(new Date(reached + STEP));
      return due ? [at] : [];
    });
  }

  type Case = { schedule: Schedule; matches: (wall: Date) => boolean };
  const hour = fc.constantFrom(0, 1, 2, 3, 9, 23);
  const minute = fc.constantFrom(0, 15, 30, 45);
  const some = (values: fc.Arbitrary<number>) => fc.uniqueArray(values, { maxLength: 4 });

  const crons = fc
    .tuple(
      fc.uniqueArray(minute, { minLength: 1, maxLength: 2 }),
      fc.uniqueArray(hour, { minLength: 1, maxLength: 4 }),
      fc.oneof(fc.constant([]), some(fc.constantFrom(1, 2, 4, 28, 29, 30, 31))),
      fc.oneof(fc.constant([]), some(fc.nat(6))),
    )
    .map(([minutes, hours, days, weekdays]): Case => {
      const fields = [minutes, hours, days, [], weekdays].map((field) => field.join(",") || "*");
      return {
        schedule: { kind: "cron", expression: fields.join(" ") },
        matches: (wall) =>
          minutes.includes(wall.getUTCMinutes()) &&
          hours.includes(wall.getUTCHours()) &&
          (days.length + weekdays.length === 0 ||
            days.some((day) => day === wall.getUTCDate()) ||
            weekdays.some((day) => day === wall.getUTCDay())),
      };
    });

  const intervals = fc
    .tuple(
      fc.constantFrom("day", "week", "month"),
      fc.integer({ min: 1, max: 3 }),
      fc.constantFrom(1, 3, 4, 5, 28, 29, 30, 31),
      hour,
      minute,
    )
    .map(([unit, every, day, hours, minutes]): Case => {
      const start = Date.UTC(2000, 0, day, hours, minutes);
      return {
        schedule: { kind: "interval", every, unit, start: iso(start) },
        matches: (wall) => {
          const since = wall.getTime() - start;
          if (unit !== "month") return since % (every * (unit === "week" ? 7 : 1) * DAY) === 0;
          const months = (wall.getUTCFullYear() - 2000) * 12 + wall.getUTCMonth();
          const last = new Date(Date.UTC(2000, months + 1, 0)).getUTCDate();
          return (
            since % DAY === 0 && months % every === 0 && wall.getUTCDate() === Math.min(day, last)
          );
        },
      };
    });

  test.each([
    ["cron", crons],
    ["calendar", intervals],
  ])("%s runs rise strictly, and none is skipped or doubled", async (_, cases) => {
    const near = fc.integer({ min: -3 * HOUR, max: 3 * HOUR });
    await fc.assert(
      fc.property(cases, fc.nat(windows.length - 1), near, ({ schedule, matches }, pick, shift) => {
        const { zone, ticks } = windows[pick]!;
        const [from, until] = [ticks[0]!.at, ticks.at(-1)!.at];
        const expected = watch(ticks, matches);
        expect(runs(schedule, zone, from, until)).toEqual(expected);
        const midway = from + 2 * DAY + shift;
        expect(runs(schedule, zone, midway, until)).toEqual(expected.filter((at) => at > midway));
      }),
      { seed: 27, numRuns: 600 },
    );
  });
});
