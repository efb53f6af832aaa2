import { ExternalHyperlink, type IParagraphOptions, Paragraph, TextRun } from "docx";
import { levelsOf } from "../type/direction.ts";
import { isRightToLeft, plain, type Span } from "../type/span.ts";

/** Word does not work out directions, so each run says its own. */
export function paragraphOf(spans: Span[], options: IParagraphOptions): Paragraph {
  const whole = plain(spans);
  const levels = levelsOf(whole);
  let at = 0;
  const children = spans.flatMap((span): (TextRun | ExternalHyperlink)[] => {
    const pieces: { text: string; isReversed: boolean }[] = [];
    for (const letter of span.text) {
      const isReversed = Number(levels[at]) % 2 === 1;
      const last = pieces.at(-1);
      if (last?.isReversed === isReversed && letter !== "\n") last.text += letter;
      else pieces.push({ text: letter, isReversed });
      at += letter.length;
    }
    const runs = pieces.map(({ text, isReversed }) => runOf(text, span, isReversed));
    return span.link ? [new ExternalHyperlink({ link: span.link, children: runs })] : runs;
  });
  return new Paragraph({ bidirectional: isRightToLeft(whole) || undefined, ...options, children });
}

function runOf(text: string, span: Span, isReversed: boolean): TextRun {
  return new TextRun({
    text: text.replace("\n", ""),
    break: Number(text.startsWith("\n")),
    bold: span.bold,
    italics: span.italic,
    strike: span.strike,
    rightToLeft: isReversed || undefined,
    font: span.code ? "Courier New" : undefined,
    style: span.link && "Hyperlink",
  });
}
