const WEEKDAYS = ["Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"];

function inZone(at: number, zone: string): Temporal.ZonedDateTime {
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

/** The IANA name of a zone typed in any letter case, or undefined if there is no such zone. */
export function zoneNamed(typed: string): string | undefined {
  try {
    return inZone(0, typed.trim().replaceAll(" ", "_")).timeZoneId;
  } catch (error) {
    if (error instanceof RangeError) return undefined;
    throw error;
  }
}
