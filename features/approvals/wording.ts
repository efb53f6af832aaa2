import type { ApprovalView } from "./approvals.ts";

/** Sets previews apart as quotations, so that nothing in one can pass for the request's own words. */
export function quoted(previews: string[]): string {
  return previews
    .map((preview, index) => (previews.length > 1 ? `(${index + 1}) ${preview}` : preview))
    .map((preview) => preview.replace(/^/gm, "> "))
    .join("\n\n");
}

export function requestText({ code, previews }: ApprovalView): string {
  const answer = `Reply /approve ${code} or /deny ${code} within 24 hours.`;
  return `**May I do this?**\n\n${quoted(previews)}\n\n${answer}`;
}
