const LOCALES = "en es pt fr de it nl pl tr id ru uk ar hi zh ja ko th".split(" ");
const UNSPACED = new Set(["zh", "ja", "ko", "th"]);
const CLOCK = /\d[:：]\d\d|\d ?[ap]m\b|\dh\d{0,2}\b|\d[点時시]/i;

interface TimeWords {
  /** Words, and runs of them, between spaces. */
  spaced: string[];
  unspaced: string[];
}

let known: TimeWords | undefined;

/** Whether a text names a weekday, a time of day, tomorrow or a delay. The words are CLDR's. */
export function namesATime(text: string): boolean {
  const sample = text.slice(0, 500);
  if (CLOCK.test(sample)) return true;
  known ??= collect();
  const words = wordsOf(sample);
  const joined = words.replaceAll(" ", "");
  return (
    known.spaced.some((it) => words.includes(it)) ||
    known.unspaced.some((it) => joined.includes(it))
  );
}

/** Every number becomes 0, so that "in 5 minutes" matches "in 20 minutes". */
function wordsOf(text: string): string {
  const words =
    text
      .toLowerCase()
      .replace(/\p{N}+/gu, " 0 ")
      .match(/[\p{L}\p{M}0]+/gu) ?? [];
  return ` ${words.join(" ")} `;
}

function collect(): TimeWords {
  const words: TimeWords = { spaced: [], unspaced: [] };
  for (const locale of LOCALES) {
    const weekday = new Intl.DateTimeFormat(locale, { weekday: "long", timeZone: "UTC" });
    const relative = new Intl.RelativeTimeFormat(locale, { numeric: "auto" });
    const phrases = [
      // Portuguese drops the "-feira" of its weekdays.
      ...[1, 2, 3, 4, 5, 6, 7].map((day) =>
        weekday.format(Date.UTC(2024, 0, day)).replace(/-.*/, ""),
      ),
      ...(["day", "week", "month"] as const).map((unit) => relative.format(1, unit)),
      ...(["minute", "hour", "day", "week"] as const).map((unit) => relative.format(5, unit)),
    ];
    for (const phrase of phrases.map(wordsOf)) {
      // Languages have several words for "in", so only the number and its unit are kept.
      const kept = phrase.replace(/^.*( 0 \S+ )$/, "$1");
      if (UNSPACED.has(locale)) words.unspaced.push(kept.replaceAll(" ", ""));
      else words.spaced.push(kept);
    }
  }
  return words;
}
