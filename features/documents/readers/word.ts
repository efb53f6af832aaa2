import { type Archive, type Attributes, targetsOf } from "./archive.ts";
import { depthOf, Numbering } from "./numbering.ts";
import { Prose } from "./prose.ts";
import { meter } from "./unreadable.ts";

interface Style {
  heading?: number;
  list?: string;
  depth?: number;
}

const ASIDES = {
  header: "Header",
  footer: "Footer",
  footnotes: "Footnotes",
  endnotes: "Endnotes",
  comments: "Comments",
};

/** The body as plain Markdown, with tracked changes accepted, and then what stands around it. */
export async function readWord(archive: Archive, main: string): Promise<string> {
  const relations = await archive.relations(main);
  const [stylesPath] = targetsOf(relations, "styles");
  const styles = stylesPath ? await readStyles(archive, stylesPath) : new Map<unknown, Style>();
  const numbering = new Numbering();
  for (const path of targetsOf(relations, "numbering")) await numbering.load(archive, path);
  const countCharacters = meter("characters");

  const readPart = async (path: string): Promise<string> => {
    const links = await archive.relations(path);
    const prose = new Prose(countCharacters);
    let style: Style = {};
    let url: string | undefined;
    // A tracked change keeps the paragraph's former properties inside its present ones.
    let openProperties = 0;
    await archive.visit(path, {
      open(name, attributes, parent) {
        prose.open(name, attributes, parent);
        if (name === "pPr") openProperties++;
        if (openProperties > 1) return;
        if (name === "p") style = {};
        else if (name === "pStyle") style = { ...styles.get(attributes["w:val"]) };
        else if (name === "hyperlink") url = links.get(attributes["r:id"])?.target;
        else noteList(style, name, attributes);
      },
      text: (text, parent) => prose.text(text, parent),
      close(name) {
        if (name === "pPr" && --openProperties === 0) {
          if (style.heading) prose.write(`${"#".repeat(style.heading)} `);
          prose.write(numbering.next(style.list, style.depth ?? 0));
        } else if (name === "hyperlink" && url) prose.write(` (${url})`);
        prose.close(name);
      },
    });
    return prose.toString();
  };

  const parts = new Set([await readPart(main)]);
  for (const [type, label] of Object.entries(ASIDES)) {
    for (const path of new Set(targetsOf(relations, type))) {
      const text = await readPart(path);
      if (text) parts.add(`[${label}]\n${text}`);
    }
  }
  return [...parts].join("\n\n");
}

async function readStyles(archive: Archive, path: string): Promise<Map<unknown, Style>> {
  const styles = new Map<unknown, Style>();
  const countStyles = meter("cells");
  let style: Style = {};
  await archive.visit(path, {
    open(name, attributes) {
      if (name === "style") {
        countStyles(1);
        styles.set(attributes["w:styleId"], (style = {}));
      } else if (name === "name") {
        // Ids are translated, but the names of built-in styles are not.
        const match = /^(?:title|heading (\d))$/i.exec(attributes["w:val"] ?? "");
        if (match) style.heading = Number(match[1] ?? 1);
      } else noteList(style, name, attributes);
    },
  });
  return styles;
}

function noteList(style: Style, name: string, attributes: Attributes): void {
  if (name === "numId") style.list = attributes["w:val"];
  if (name === "ilvl") style.depth = depthOf(attributes["w:val"]);
}
