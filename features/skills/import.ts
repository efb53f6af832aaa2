/** Turns a folder or a zip into skills, all or none. Its parsers load only when it does. */
import { Uint8ArrayReader, ZipReader } from "@zip.js/zip.js/lib/zip-core-custom.js";
import { Buffer } from "node:buffer";
import { isRefusal, Refusal } from "../../core/refusal.ts";
import { unpack } from "../documents/readers/unpack.ts";
import { decodeText, isLitter } from "./decode.ts";
import { MEGABYTE, SKILL_LIMITS } from "./limits.ts";
import { readManifest } from "./manifest.ts";
import type { Skill, SkillFile } from "./skill.ts";

const MANIFEST = /(?<=^|\/)skill\.md$/i;

/** A file that is read only if it proves to belong to a skill. */
interface Source {
  path: string;
  read(): string | undefined | Promise<string | undefined>;
}

export function readFolder(files: SkillFile[]): Promise<Skill[]> {
  return skillsIn(files.map(({ path, text }) => ({ path, read: () => text })));
}

export async function readZip(bytes: Uint8Array): Promise<Skill[]> {
  if (bytes.length > SKILL_LIMITS.zipBytes) {
    throw tooLarge(`The zip is over ${SKILL_LIMITS.zipBytes / MEGABYTE} MB.`);
  }
  return skillsIn(await orRefuse("That is not a zip, or it is damaged.", () => listZip(bytes)));
}

async function listZip(bytes: Uint8Array): Promise<Source[]> {
  const zip = new ZipReader(new Uint8ArrayReader(bytes), { useWebWorkers: false });
  const sources: Source[] = [];
  let [entries, unpacked] = [0, 0];
  // Paths are checked below, where the refusal can name the file.
  for await (const entry of zip.getEntriesGenerator({ filenameValidation: "tolerant" })) {
    if (++entries > SKILL_LIMITS.files) throw tooLarge(`It has over ${SKILL_LIMITS.files} files.`);
    if (entry.directory) continue;
    const { filename: path } = entry;
    const read = async (): Promise<string | undefined> => {
      if (entry.encrypted) throw new Refusal("invalid", `${path}: It is encrypted.`);
      unpacked += entry.uncompressedSize;
      if (unpacked > SKILL_LIMITS.unpackedBytes) {
        const most = SKILL_LIMITS.unpackedBytes / MEGABYTE;
        throw tooLarge(`${path}: With it, the zip unpacks to over ${most} MB.`);
      }
      const pieces: Uint8Array[] = [];
      await orRefuse(`${path}: It is damaged.`, () => unpack(entry, (it) => pieces.push(it)));
      return decodeText(Buffer.concat(pieces));
    };
    sources.push({ path, read });
  }
  return sources;
}

async function skillsIn(given: Source[]): Promise<Skill[]> {
  const sources = new Map<string, Source>();
  for (const source of given) {
    const path = tidyPath(source.path);
    if (sources.has(path)) throw new Refusal("invalid", `${path}: It is there twice.`);
    if (!isLitter(path)) sources.set(path, { ...source, path });
  }
  const skills: Skill[] = [];
  const origins = new Map<string, string>();
  for (const manifest of manifestsAmong([...sources.keys()])) {
    const folder = manifest.replace(MANIFEST, "");
    const inside = [...sources.values()].filter(({ path }) => path.startsWith(folder));
    const files: SkillFile[] = [];
    for (const it of inside) files.push({ path: it.path, text: await textOf(it) });

    const { text } = files.find(({ path }) => path === manifest) ?? {};
    if (text === undefined) throw new Refusal("invalid", `${manifest}: It is not UTF-8 text.`);
    const skill = readManifest(manifest, text);
    const twin = origins.get(skill.name);
    if (twin) throw new Refusal("invalid", `${manifest}: ${twin} is also named ${skill.name}.`);
    origins.set(skill.name, manifest);
    const others = files.filter(({ path }) => path !== manifest);
    skills.push({
      ...skill,
      files: others.map((file) => ({ ...file, path: file.path.slice(folder.length) })),
    });
  }
  return skills;
}

/** A `SKILL.md` inside a skill, such as a template, is only one of that skill's files. */
function manifestsAmong(paths: string[]): string[] {
  const all = paths.filter((path) => MANIFEST.test(path));
  const outermost: string[] = [];
  for (const path of all.toSorted((one, other) => one.length - other.length)) {
    if (outermost.some((it) => path.startsWith(it.replace(MANIFEST, "")))) continue;
    if (outermost.push(path) > SKILL_LIMITS.skills) {
      throw tooLarge(`It holds over ${SKILL_LIMITS.skills} skills.`);
    }
  }
  if (outermost.length === 0) throw new Refusal("invalid", "There is no SKILL.md in it.");
  return outermost.toSorted();
}

function tidyPath(given: string): string {
  const shown = JSON.stringify(given.slice(0, SKILL_LIMITS.pathLength));
  if (given.length > SKILL_LIMITS.pathLength) throw tooLarge(`${shown}: Its path is too long.`);
  const steps = given.normalize().toWellFormed().split(/[/\\]/);
  if (/^([/\\]|[a-z]:)/i.test(given) || steps.includes("..")) {
    throw new Refusal("invalid", `${shown}: Its path leads out of the folder.`);
  }
  // A Mac folder's icon is a file whose name ends in a carriage return.
  const kept = steps.filter((step) => step && step !== ".");
  return kept.join("/").replace(/\p{Cc}/gu, "\ufffd");
}

async function textOf(source: Source): Promise<string | undefined> {
  const text = await source.read();
  if (text && text.length > SKILL_LIMITS.fileLength) {
    throw tooLarge(`${source.path}: It is over ${SKILL_LIMITS.fileLength} characters.`);
  }
  return text
    ?.replace(/^\ufeff|\0/g, "")
    .replace(/\r\n?/g, "\n")
    .toWellFormed();
}

/** The zip's parsers throw errors of every kind at a broken file. */
async function orRefuse<Result>(problem: string, work: () => Promise<Result>): Promise<Result> {
  try {
    return await work();
  } catch (error) {
    throw isRefusal(error) ? error : new Refusal("invalid", problem);
  }
}

function tooLarge(problem: string): Refusal {
  return new Refusal("too_large", problem);
}
