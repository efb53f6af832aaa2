import { actionsOn, type Call, type ToolGroup } from "../../core/action/action.ts";
import { anyone } from "../../core/policy/actor.ts";
import type { ChatFiles } from "../media/services.ts";
import { chartInput, makeChart } from "./chart.ts";
import { type Discretion, refuseIndiscreet } from "./discretion.ts";
import type { FontFiles } from "./font-files.ts";
import type { Made } from "./made.ts";
import { documentInput, makeDocument } from "./make.ts";

export interface DocumentServices {
  fonts: FontFiles;
  discretion(): Promise<Discretion>;
}

interface Services extends DocumentServices {
  files: ChatFiles;
}

const action = actionsOn<Services>();

const FILES: ToolGroup = {
  name: "files",
  summary: "Make PDF, Word, Excel or CSV files, and charts.",
};

async function send(
  { bytes, mime, extension }: Made,
  title: string,
  call: Call & Services,
): Promise<{ file: number; name: string }> {
  const name = `${title.replace(/[\s:*?<>|/\\]+/g, " ").trim() || "Untitled"}.${extension}`;
  return { file: await call.files.send(call, { bytes, name, mime }), name };
}

export const documentActions = [
  action({
    name: "make_file",
    description: "Make a file. It is sent to this chat after your reply.",
    input: documentInput,
    allowed: anyone,
    effect: () => "contained",
    idempotent: true,
    async run(input, call) {
      const { title = "", markdown, rows = [] } = input;
      refuseIndiscreet(await call.discretion(), [title, ...rows.flat().map(String)], markdown);
      return send(await makeDocument(input, call.fonts), title, call);
    },
    tool: FILES,
  }),
  action({
    name: "make_chart",
    description: "Draw a chart. It is sent to this chat after your reply.",
    input: chartInput,
    allowed: anyone,
    effect: () => "contained",
    idempotent: true,
    async run(input, call) {
      const { title, labels, series } = input;
      const names = series.map(({ name = "" }) => name);
      refuseIndiscreet(await call.discretion(), [title, ...labels, ...names]);
      return send(await makeChart(input, call.fonts), title, call);
    },
    tool: FILES,
  }),
];
