/** Text as the eye takes it in, however it is spelled. */

const UNUSUAL = /[^ -~\n]|%[2-7][\da-f]/giu;
const UNSEEN = /[\p{Cf}\p{M}\p{Default_Ignorable_Code_Point}]/u;

/** Rows of digits from zero to nine that Unicode neither calls digits nor normalises to them. */
const OTHER_DIGITS = "⓿❶❷❸❹❺❻❼❽❾🄋➀➁➂➃➄➅➆➇➈🄌➊➋➌➍➎➏➐➑➒〇一二三四五六七八九";
const LOOK_ALIKES = new Map([
  ...Array.from(OTHER_DIGITS, (digit, index): [string, string] => [digit, String(index % 10)]),
  ...Object.entries({ "−": "-", "٬": ",", "٫": ".", "’": "'", "•": "·", "・": "·" }),
  // An address goes on after an encoded space.
  ["%20", "_"],
]);

export interface Reading {
  text: string;
  /** Where each of its characters starts and ends in the original. */
  starts: number[];
  ends: number[];
}

export function readingOf(original: string): Reading {
  const reading: Reading = { text: "", starts: [], ends: [] };
  let done = 0;
  const copyTo = (end: number): void => {
    reading.text += original.slice(done, end);
    for (; done < end; done++) {
      reading.starts.push(done);
      reading.ends.push(done + 1);
    }
  };
  for (const { 0: spelled, index } of original.matchAll(UNUSUAL)) {
    copyTo(index);
    done += spelled.length;
    const seen = asSeen(spelled);
    reading.text += seen;
    // An accent or a keycap goes with the character before it.
    if (seen === "" && reading.ends.length > 0) reading.ends[reading.ends.length - 1] = done;
    for (let left = seen.length; left > 0; left--) {
      reading.starts.push(index);
      reading.ends.push(done);
    }
  }
  copyTo(original.length);
  return reading;
}

/** Unicode lays out each script's digits in a row, from zero to nine. */
export function latinDigit(digit: string): string {
  const point = digit.codePointAt(0) ?? 0;
  let zero = point;
  while (/\p{Nd}/u.test(String.fromCodePoint(zero - 1))) zero -= 1;
  return String((point - zero) % 10);
}

function asSeen(spelled: string): string {
  const alike = LOOK_ALIKES.get(spelled);
  if (alike) return alike;
  if (spelled.startsWith("%")) return decodeURIComponent(spelled);
  if (/[\r\u2028\u2029]/.test(spelled)) return "\n";
  if (/[\t\p{Zs}\u2800]/u.test(spelled)) return " ";
  if (UNSEEN.test(spelled) || /\p{Cc}/u.test(spelled)) return "";
  if (/\p{Pd}/u.test(spelled)) return "-";
  if (/\p{Nd}/u.test(spelled)) return latinDigit(spelled);
  return spelled.normalize("NFKC");
}
