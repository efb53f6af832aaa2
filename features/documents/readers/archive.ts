import { type FileEntry, Uint8ArrayReader, ZipReader } from "@zip.js/zip.js/lib/zip-core-custom.js";
import { Parser } from "htmlparser2";
import { READ_LIMITS } from "../limits.ts";
import { DAMAGED, ENCRYPTED, meter, tooLarge, Unreadable } from "./unreadable.ts";
import { unpack } from "./unpack.ts";

export type Attributes = Record<string, string | undefined>;

/** Names of elements come without their prefix, which each program chooses for itself. */
export interface Visitor {
  open?(name: string, attributes: Attributes, parent: string | undefined): void;
  text?(text: string, parent: string | undefined): void;
  close?(name: string): void;
}

export interface Relation {
  /** The last word of the relationship's type, such as `worksheet`. */
  type: string;
  /** A path in the archive, or an outside URL. */
  target: string;
}

/** Phonetic guides, moved-away text, and the second copy of a shape that is kept for old programs. */
const REPEATS = new Set(["rPh", "rt", "moveFrom", "Fallback"]);

/** The zip of XML parts that is an Office file. No part is ever held whole once unpacked. */
export class Archive {
  readonly #entries = new Map<string, FileEntry>();
  readonly #countUnpacked = meter("unpackedBytes");

  static async open(bytes: Uint8Array): Promise<Archive> {
    const archive = new Archive();
    const countEntries = meter("zipEntries");
    const zip = new ZipReader(new Uint8ArrayReader(bytes), { useWebWorkers: false });
    for await (const entry of zip.getEntriesGenerator()) {
      countEntries(1);
      if (entry.encrypted) throw new Unreadable(ENCRYPTED);
      if (!entry.directory) archive.#entries.set(entry.filename.toLowerCase(), entry);
    }
    return archive;
  }

  has(path: string): boolean {
    return this.#entries.has(path.toLowerCase());
  }

  async visit(path: string | undefined, visitor: Visitor): Promise<void> {
    const entry = this.#entries.get(path?.toLowerCase() ?? "");
    if (!entry) throw new Unreadable(DAMAGED);
    this.#countUnpacked(entry.uncompressedSize);
    const parser = parserFor(visitor);
    const decoder = new TextDecoder();
    await unpack(entry, (piece) => parser.write(decoder.decode(piece, { stream: true })));
    parser.end();
  }

  /** What a part refers to, by id. The archive's own references are those of "". */
  async relations(path: string): Promise<Map<string | undefined, Relation>> {
    const found = new Map<string | undefined, Relation>();
    const list = path.replace(/[^/]*$/, "_rels/$&.rels");
    if (!this.has(list)) return found;
    const countCharacters = meter("characters");
    await this.visit(list, {
      open(_, { Id, Type, Target, TargetMode }) {
        if (!Type || !Target) return;
        countCharacters(Target.length);
        const target =
          TargetMode === "External"
            ? Target
            : decodeURI(new URL(Target, `file:///${path}`).pathname.slice(1));
        found.set(Id, { type: Type.slice(Type.lastIndexOf("/") + 1), target });
      },
    });
    return found;
  }
}

export function targetsOf(relations: Map<unknown, Relation>, type: string): string[] {
  return [...relations.values()].filter((one) => one.type === type).map((one) => one.target);
}

function parserFor(visitor: Visitor): Parser {
  const path: string[] = [];
  let repeats = 0;
  return new Parser(
    {
      onopentag(tag, attributes) {
        const name = tag.slice(tag.indexOf(":") + 1);
        if (REPEATS.has(name)) repeats++;
        if (repeats === 0) visitor.open?.(name, attributes, path.at(-1));
        if (path.push(name) > READ_LIMITS.xmlDepth) throw tooLarge("xmlDepth");
      },
      ontext(text) {
        const parent = path.at(-1);
        // Text that is kept is copied, since a slice would keep all the XML around it in memory.
        if (repeats === 0) visitor.text?.(parent === "t" ? structuredClone(text) : text, parent);
      },
      onclosetag() {
        const name = path.pop() ?? "";
        if (repeats === 0) visitor.close?.(name);
        if (REPEATS.has(name)) repeats--;
      },
    },
    { xmlMode: true },
  );
}
