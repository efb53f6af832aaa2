import { type Detail, findDetails, keysOf } from "./details.ts";
import { type Run, shownAddress } from "./runs.ts";

/** Whether the readers have already seen the value that has one of these keys. */
export type IsPosted = (keys: string[]) => boolean;

/** The keys of the values in what someone posted. */
export function postedKeys(text: string, limit: number): string[] {
  return [...new Set(findDetails(text).slice(0, limit).flatMap(keysOf))];
}

/** Replaces personal details with `[email]` or `[number]`, across any changes of style. */
export function maskRuns(runs: readonly Run[], isPosted: IsPosted): Run[] {
  const find = (text: string): Detail[] =>
    findDetails(text).filter((detail) => !detail.isEveryday && !isPosted(keysOf(detail)));

  // Some channels hide a link's address, and the text on both sides of it then reads as one.
  const masked = runs.some(isAddress) ? replace(runs, find, isAddress) : runs;
  return replace(masked, find, () => false).map((run) => {
    const [mark] = run.marks;
    const isTitledWithDetail = mark?.kind === "codeBlock" && find(mark.language).length > 0;
    return isTitledWithDetail ? { ...run, marks: [{ ...mark, language: "" }] } : run;
  });
}

function isAddress({ text, marks }: Run): boolean {
  return marks.some((mark) => mark.kind === "link" && text === shownAddress(mark.url));
}

/** A marker takes the style of the run in which its detail starts. */
function replace(
  runs: readonly Run[],
  find: (text: string) => Detail[],
  isHidden: (run: Run) => boolean,
): Run[] {
  const whole = runs.map((run) => (isHidden(run) ? "" : run.text)).join("");
  const details = find(whole);
  let [end, done, next] = [0, 0, 0];
  return runs.flatMap((run) => {
    if (isHidden(run)) return run;
    end += run.text.length;
    let text = "";
    for (let detail; (detail = details[next]) && detail.start < end; next++) {
      if (detail.start >= done) text += `${whole.slice(done, detail.start)}[${detail.kind}]`;
      done = Math.max(done, detail.end);
    }
    text += whole.slice(done, end);
    done = Math.max(done, end);
    return text === "" ? [] : { ...run, text };
  });
}
