import { type Archive, targetsOf } from "./archive.ts";
import { Prose } from "./prose.ts";
import { DAMAGED, meter, Unreadable } from "./unreadable.ts";

/** Placeholders that repeat on every slide. */
const FURNITURE = new Set<unknown>(["sldNum", "dt", "ftr", "hdr"]);

/** Each slide in the order shown, with its speaker's notes. */
export async function readSlides(archive: Archive, main: string): Promise<string> {
  const relations = await archive.relations(main);
  const countPages = meter("pages");
  const paths: string[] = [];
  await archive.visit(main, {
    open(name, attributes) {
      // A section lists its slides again, without a relationship.
      if (name !== "sldId" || !attributes["r:id"]) return;
      const slide = relations.get(attributes["r:id"]);
      if (!slide) throw new Unreadable(DAMAGED);
      countPages(1);
      paths.push(slide.target);
    },
  });

  const countCharacters = meter("characters");
  const readPart = async (path: string): Promise<string> => {
    const prose = new Prose(countCharacters);
    let isFurniture = false;
    await archive.visit(path, {
      open(name, attributes, parent) {
        if (name === "ph") isFurniture = FURNITURE.has(attributes.type);
        prose.open(name, attributes, parent);
      },
      text(text, parent) {
        if (!isFurniture) prose.text(text, parent);
      },
      close(name) {
        if (name === "sp") isFurniture = false;
        prose.close(name);
      },
    });
    return prose.toString();
  };

  const slides: string[] = [];
  for (const [index, path] of paths.entries()) {
    const [notesPath] = targetsOf(await archive.relations(path), "notesSlide");
    const notes = notesPath && (await readPart(notesPath));
    const text = [await readPart(path), notes && `Notes: ${notes}`].filter(Boolean).join("\n");
    if (text) slides.push(`## Slide ${index + 1}\n${text}`);
  }
  return slides.join("\n\n");
}
