import * as z from "zod";
import { alone } from "./alone.ts";
import { counted, MAKE_LIMITS } from "./limits.ts";
import type { FontFiles } from "./font-files.ts";
import type { Made } from "./made.ts";

const MIMES = {
  pdf: "application/pdf",
  docx: "application/vnd.openxmlformats-officedocument.wordprocessingml.document",
  xlsx: "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
  csv: "text/csv",
};

const cell = z.union([z.string(), z.number(), z.null()]);

export const documentInput = z
  .object({
    format: z.enum(["pdf", "docx", "xlsx", "csv"]),
    title: z.string().max(200).optional(),
    markdown: z.string().optional().describe("pdf, docx. A line of \\pagebreak starts a page"),
    rows: z.array(z.array(cell)).optional().describe("A table, header first. No formulas"),
  })
  .superRefine(({ format, markdown = "", rows = [] }, context) => {
    const isSheet = format === "xlsx" || format === "csv";
    const hasRows = rows.some((row) => row.length > 0);
    if (isSheet && (markdown.trim() || !hasRows)) {
      context.addIssue(`A ${format} file takes rows, and no markdown.`);
    } else if (!markdown.trim() && !hasRows) context.addIssue("Give markdown or rows.");
    if (markdown.length + JSON.stringify(rows).length > MAKE_LIMITS.characters) {
      context.addIssue(`A file can hold ${counted(MAKE_LIMITS.characters)} characters at most.`);
    }
  });

export type DocumentInput = z.infer<typeof documentInput>;
export type Rows = NonNullable<DocumentInput["rows"]>;

/** Throws a `Refusal` if a PDF would hold a character that no font has. */
export async function makeDocument(input: DocumentInput, fonts: FontFiles): Promise<Made> {
  const bytes = await alone(() => write(input, fonts));
  return { bytes, mime: MIMES[input.format], extension: input.format };
}

async function write(input: DocumentInput, fonts: FontFiles): Promise<Uint8Array> {
  switch (input.format) {
    case "pdf":
      return (await import("./writers/pdf.ts")).writePdf(input, fonts);
    case "docx":
      return (await import("./writers/word.ts")).writeWord(input);
    case "xlsx":
      return (await import("./writers/workbook.ts")).writeWorkbook(input.rows ?? [], input.title);
    case "csv":
      return (await import("./writers/csv.ts")).writeCsv(input.rows ?? []);
  }
}
