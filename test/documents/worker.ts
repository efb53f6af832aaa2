/** The readers and makers alone in a Worker, for tests that also run other programs. */
import { isRefusal } from "../../core/refusal.ts";
import { chartInput, makeChart } from "../../features/documents/chart.ts";
import { fontFilesIn } from "../../features/documents/font-files.ts";
import { documentInput, makeDocument } from "../../features/documents/make.ts";
import { readDocument } from "../../features/documents/read.ts";

export default {
  async fetch(request, { ASSETS }) {
    const { pathname, searchParams } = new URL(request.url);
    if (pathname === "/read") {
      return Response.json(await readDocument(await request.bytes(), searchParams.get("name")!));
    }
    const input = await request.json();
    try {
      const made = await (pathname === "/chart"
        ? makeChart(chartInput.parse(input), fontFilesIn(ASSETS))
        : makeDocument(documentInput.parse(input), fontFilesIn(ASSETS)));
      return new Response(made.bytes);
    } catch (error) {
      return new Response(isRefusal(error) ? error.message : (error as Error).stack, {
        status: 400,
      });
    }
  },
} satisfies ExportedHandler<{ ASSETS: Fetcher }>;
