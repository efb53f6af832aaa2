import { expect, onTestFinished, test, vi } from "vitest";
import { nestedDrawings } from "../../../test/documents/sources.ts";
import { readPdf } from "./pdf.ts";

test("a page that takes too long is given up before its end", async () => {
  let now = 0;
  const clock = vi.spyOn(Date, "now").mockImplementation(() => (now += 10));
  onTestFinished(() => clock.mockRestore());
  await expect(readPdf(nestedDrawings())).rejects.toThrow("takes over 20 seconds");
});
