import { expect, onTestFinished, test, vi } from "vitest";
import { readPdf } from "./pdf.ts";

/** One page that draws a letter a billion times: each drawing uses the next one ten times. */
function nestedDrawings() {
  const stream = (keys: string, body: string) =>
    `<</Subtype/Form/BBox[0 0 9 9]${keys}/Length ${body.length}>>\nstream\n${body}\nendstream`;
  const using = (object: number) => `/Resources<</XObject<</X ${object} 0 R>>>>`;
  const font = "/Resources<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>";
  const objects = [
    "<</Type/Catalog/Pages 2 0 R>>",
    "<</Type/Pages/Count 1/Kids[3 0 R]>>",
    `<</Type/Page/Parent 2 0 R/MediaBox[0 0 600 800]/Contents 4 0 R${using(5)}>>`,
    ...Array.from({ length: 9 }, (_, level) => stream(using(level + 5), "/X Do ".repeat(10))),
    stream(font, "BT /F 12 Tf 50 700 Td (a) Tj ET"),
  ].map((object, index) => `${index + 1} 0 obj\n${object}\nendobj\n`);
  return Buffer.from(`%PDF-1.4\n${objects.join("")}trailer\n<</Root 1 0 R>>\n%%EOF`);
}

test("a page that takes too long is given up before its end", async () => {
  let now = 0;
  const clock = vi.spyOn(Date, "now").mockImplementation(() => (now += 10));
  onTestFinished(() => clock.mockRestore());
  await expect(readPdf(nestedDrawings())).rejects.toThrow("takes over 20 seconds");
});
