import { foldTyped } from "./fold-typed.ts";

const WEEKDAYS = ["Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"];

export function inZone(at: number, zone: string): Temporal.ZonedDateTime {
  return Temporal.Instant.fromEpochMilliseconds(Math.floor(at)).toZonedDateTimeISO(zone);
}

/** The calendar day, as `2027-01-02`. */
export function dayIn(at: number, zone: string): string {
  return inZone(at, zone).toPlainDate().toString();
}

/** A moment as the model reads it: `Sat 2027-01-02 10:15 Europe/Madrid`. */
export function stampOf(at: number, zone: string): string {
  const local = inZone(at, zone);
  const clock = local.toPlainDateTime().toString({ smallestUnit: "minute" }).replace("T", " ");
  return `${WEEKDAYS[local.dayOfWeek - 1]} ${clock} ${zone}`;
}

/** Whoever says "EST" in July means the clock in New York, so these name places, not offsets. */
const ZONE_ALIASES: Record<string, string[]> = {
  UTC: ["utc", "gmt", "z"],
  "America/New_York": ["et", "est", "edt", "eastern", "nyc", "boston", "miami", "atlanta"],
  "America/Chicago": ["ct", "cdt", "central", "dallas", "houston"],
  "America/Denver": ["mdt", "mountain"],
  "America/Los_Angeles": ["pt", "pst", "pdt", "pacific", "san_francisco", "seattle"],
  "America/Sao_Paulo": ["brt", "rio_de_janeiro", "brasilia"],
  "Europe/London": ["uk"],
  "Europe/Madrid": ["barcelona"],
  "Europe/Berlin": ["cet", "cest", "munich"],
  "Europe/Athens": ["eet", "eest"],
  "Europe/Moscow": ["msk"],
  "Asia/Kolkata": ["india", "delhi", "new_delhi", "mumbai", "bangalore", "bengaluru"],
  "Asia/Shanghai": ["china", "beijing", "shenzhen"],
  "Asia/Hong_Kong": ["hkt"],
  "Asia/Singapore": ["sgt"],
  "Asia/Seoul": ["kst"],
  "Asia/Tokyo": ["jst"],
  "Australia/Sydney": ["aedt"],
  "Pacific/Auckland": ["nzst", "nzdt"],
};

/** Each of these is used for several zones, or for places that differ in summer. */
export const AMBIGUOUS_ZONES = ["aest", "ast", "bst", "cst", "gst", "ist", "mst", "sst"];

const AREAS = ["Europe", "America", "Asia", "Africa", "Australia", "Pacific", "Atlantic", "Indian"];

/**
 * The zone meant by an IANA name, a city, an offset such as "UTC+2" or an abbreviation with one
 * meaning, in any letter case. Undefined if there is no such zone.
 */
export function zoneNamed(typed: string): string | undefined {
  const name = foldTyped(typed.trim()).normalize("NFD").replace(/\p{M}/gu, "").replace(/\s+/g, "_");
  if (AMBIGUOUS_ZONES.includes(name)) return undefined;
  const offset = /^(?:utc|gmt)?_?([+-])_?(0?\d|1[0-4])(?::?(\d\d))?$/.exec(name);
  if (offset) return knownZone(`${offset[1]}${offset[2]?.padStart(2, "0")}:${offset[3] ?? "00"}`);
  // Temporal would also take a whole timestamp for a zone.
  if (!/^[a-z]/.test(name)) return undefined;
  const alias = Object.keys(ZONE_ALIASES).find((zone) => ZONE_ALIASES[zone]?.includes(name));
  return alias ?? [...AREAS.map((area) => `${area}/${name}`), name].map(knownZone).find(Boolean);
}

function knownZone(name: string): string | undefined {
  return unlessOutOfRange(() => inZone(0, name).timeZoneId);
}

/** Temporal reports an unknown zone or an impossible date as a RangeError. */
export function unlessOutOfRange<Result>(attempt: () => Result): Result | undefined {
  try {
    return attempt();
  } catch (error) {
    if (error instanceof RangeError) return undefined;
    throw error;
  }
}

/** The moment a clock shows `wall`: the first if it does so twice, the jump if it skips it. */
export function momentOf(wall: Temporal.PlainDateTime, zone: string): number {
  const first = wall.toZonedDateTime(zone, { disambiguation: "earlier" });
  const jump = first.toPlainDateTime().equals(wall) ? null : first.getTimeZoneTransition("next");
  return (jump ?? first).epochMilliseconds;
}
