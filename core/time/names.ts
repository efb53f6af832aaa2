export const WEEKDAY_NAMES = "Monday Tuesday Wednesday Thursday Friday Saturday Sunday".split(" ");

export const MONTH_NAMES =
  "January February March April May June July August September October November December".split(
    " ",
  );

/** A time of day, as `08:30`. */
export function clockText({ hour, minute }: { hour: number; minute: number }): string {
  return new Temporal.PlainTime(hour, minute).toString({ smallestUnit: "minute" });
}
