const TAG_OR_BACKTICKS = /<(\/?)(?:think|thinking|thought)>|`+|\n/gi;

/**
 * Removes the reasoning that some models write into their answer. Tags inside Markdown code are
 * text, and so is an opening tag that stands within a line and is never closed.
 */
export function withoutReasoning(answer: string): string {
  if (!answer.includes("<")) return answer.trim();
  let shown = "";
  let from = 0;
  let openTag: { at: number; startsLine: boolean } | undefined;
  let codeMark = "";
  let lineStart = 0;
  for (const { 0: token, 1: slash, index } of answer.matchAll(TAG_OR_BACKTICKS)) {
    const end = index + token.length;
    if (token === "\n") {
      lineStart = end;
      if (codeMark.length < 3) codeMark = "";
    } else if (token.startsWith("`")) {
      if (token === codeMark) codeMark = "";
      else if (!openTag) codeMark ||= token;
    } else if (codeMark) {
      continue;
    } else if (slash) {
      // With no opening tag, the chat template opened the block before the answer began.
      shown = openTag ? shown + answer.slice(from, openTag.at) : "";
      from = lineStart = end;
      openTag = undefined;
    } else {
      openTag ??= { at: index, startsLine: !answer.slice(lineStart, index).trim() };
    }
  }
  return (shown + answer.slice(from, openTag?.startsLine ? openTag.at : undefined)).trim();
}
