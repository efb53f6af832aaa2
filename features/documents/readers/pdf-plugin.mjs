/** An esbuild plugin that makes PDF.js report what it unpacks and draws to pdf-gauge.ts. */
import { readFile } from "node:fs/promises";
import { join } from "node:path";

const INSERTIONS = [
  [
    "ensureBuffer(e){let t=this.buffer;if(e<=t.byteLength)return t;",
    "Gauge.current.grow(t.byteLength,e);",
  ],
  // The platform's DecompressionStream cannot be stopped midway. PDF.js then uses its own decoder.
  ["await this.stream.asyncGetBytes()||this.stream.getBytes();try{", "throw new Error();"],
  ["keepWhiteSpace:d=!1,prevRefs:f=null,intersector:m=null}){", "Gauge.current.draw();"],
];

/** @type {import("esbuild").Plugin} */
export const gaugePdfs = {
  name: "gauge-pdfs",
  setup(bundler) {
    bundler.onLoad({ filter: /unpdf[\\/]dist[\\/]pdfjs\.mjs$/ }, async ({ path }) => {
      let source = await readFile(path, "utf8");
      for (const [place, added] of INSERTIONS) {
        const parts = source.split(place);
        if (parts.length !== 2) throw new Error(`PDF.js has changed. Find again: ${place}`);
        source = parts.join(place + added);
      }
      const gauge = JSON.stringify(join(import.meta.dirname, "pdf-gauge.ts"));
      return { contents: `import { Gauge } from ${gauge};${source}` };
    });
  },
};
