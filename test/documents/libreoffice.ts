import { execFile, spawnSync } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { pathToFileURL } from "node:url";
import { promisify } from "node:util";

export const lacks = (program: string) => spawnSync("which", [program]).status !== 0;

const FILTERS: Record<string, string> = {
  doc: "MS Word 97",
  docx: "MS Word 2007 XML",
  fods: "OpenDocument Spreadsheet Flat XML",
  fodt: "OpenDocument Text Flat XML",
  odt: "writer8",
  pdf: "writer_pdf_Export",
  pptx: "Impress MS PowerPoint 2007 XML",
  xls: "MS Excel 97",
  xlsx: "Calc MS Excel 2007 XML",
};

/**
 * Saves each file of a folder under another name, with a password if that starts with "locked".
 * It is a macro because `--convert-to` takes one format a run, and no password.
 */
export async function convert(folder: string, jobs: [from: string, to: string][]) {
  const url = (name: string) => pathToFileURL(join(folder, name)).href;
  const steps = jobs.map(([from, to]) => {
    const lock = to.endsWith("pdf")
      ? `P("FilterData", Array(P("EncryptFile", True), P("DocumentOpenPassword", "x")))`
      : `P("EncryptionData", Array(N("OOXPassword", "x"), N("CryptoType", "Standard")))`;
    const filter = `P("FilterName", "${FILTERS[to.split(".")[1]!]}")`;
    return `file = StarDesktop.loadComponentFromURL("${url(from)}", "_blank", 0, Array(P("Hidden", True)))
      file.storeToURL("${url(to)}", Array(${to.startsWith("locked") ? `${filter}, ${lock}` : filter}))
      file.close(True)`;
  });
  const library = `xmlns:library="http://openoffice.org/2000/library"`;
  const profile = {
    "registrymodifications.xcu": `<oor:items xmlns:oor="http://openoffice.org/2001/registry">
      <item oor:path="/org.openoffice.Setup/Office"><prop oor:name="ooSetupInstCompleted"><value>true</value></prop></item>
      <item oor:path="/org.openoffice.Setup/L10N"><prop oor:name="ooSetupSystemLocale"><value>en-US</value></prop></item></oor:items>`,
    "basic/script.xlc": `<library:libraries ${library}><library:library library:name="Standard" library:link="false"/></library:libraries>`,
    "basic/Standard/script.xlb": `<library:library ${library} library:name="Standard"><library:element library:name="Jobs"/></library:library>`,
    "basic/Standard/Jobs.xba": `<script:module xmlns:script="http://openoffice.org/2000/script" script:name="Jobs" script:language="StarBasic">
      Function P(key, value)
        Dim pair As New com.sun.star.beans.PropertyValue
        pair.Name = key : pair.Value = value : P = pair
      End Function
      Function N(key, value)
        Dim pair As New com.sun.star.beans.NamedValue
        pair.Name = key : pair.Value = value : N = pair
      End Function
      Sub Main
        On Error Resume Next
        ${steps.join("\n")}
        StarDesktop.terminate()
      End Sub</script:module>`,
  };
  for (const [name, text] of Object.entries(profile)) {
    const path = join(folder, "profile/user", name);
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, text);
  }
  await promisify(execFile)(
    "soffice",
    [`-env:UserInstallation=${url("profile")}`, "--headless", "macro:///Standard.Jobs.Main"],
    { timeout: 50_000 },
  );
}
