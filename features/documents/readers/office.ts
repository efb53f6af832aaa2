import { Archive, targetsOf } from "./archive.ts";
import { readSlides } from "./slides.ts";
import { UNKNOWN, Unreadable } from "./unreadable.ts";
import { readWord } from "./word.ts";
import { readWorkbook } from "./workbook.ts";

export async function readOffice(bytes: Uint8Array): Promise<string> {
  const archive = await Archive.open(bytes);
  const [main = ""] = targetsOf(await archive.relations(""), "officeDocument");
  if (main.startsWith("word/")) return readWord(archive, main);
  if (main.startsWith("ppt/")) return readSlides(archive, main);
  if (/^xl\/.*\.xml$/.test(main)) return readWorkbook(archive, main);
  throw new Unreadable(
    archive.has("content.xml")
      ? "The file is in OpenDocument format. Save it as .docx, .xlsx, .pptx or PDF."
      : UNKNOWN,
  );
}
