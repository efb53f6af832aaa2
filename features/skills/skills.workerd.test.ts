import * as fc from "fast-check";
import { strToU8, zipSync } from "fflate";
import { Buffer } from "node:buffer";
import { expect, test } from "vitest";
import { call, World } from "../../test/workerd/world.ts";
import { BUILT_IN } from "./built-in.ts";
import { readFolder, readZip } from "./import.ts";
import { catalogue, pieceOf } from "./wording.ts";

type Files = Record<string, string | Uint8Array>;

const manifest = (name: string, body = "Do it well.") =>
  `---\nname: ${name}\ndescription: Use for ${name}.\n---\n\n${body}\n`;

function zipOf(files: Files) {
  const entries = Object.entries(files).map(([path, it]) => [
    path,
    typeof it === "string" ? strToU8(it) : it,
  ]);
  return zipSync(Object.fromEntries(entries), { level: 1 });
}

const importZip = (world: World, files: Files, everyone = false) =>
  world.api("POST", "/api/skills/import", {
    zip: Buffer.from(zipOf(files)).toString("base64"),
    everyone,
  });

const added = async (world: World) =>
  (await world.api("GET", "/api/skills")).items
    .filter(({ reach }: any) => reach !== "built-in")
    .map(({ name }: any) => name);

const REPORT = {
  name: "Weekly Report",
  description: "For the quokka report.",
  instructions: "Rhyme.",
};

test("an imported skill is named in the prompt, and read only when the model asks", async () => {
  const world = await World.open();
  const { owner, model } = world;
  const guide = Array.from({ length: 2000 }, (_, index) => `Rule ${index} holds.`).join("\n");
  await importZip(world, {
    "pack-main/README.md": "Not part of any skill",
    "pack-main/.claude/skills/memo/SKILL.md": `\ufeff${manifest("memo", "Open with a verb.").replaceAll("\n", "\r\n")}`,
    "pack-main/.claude/skills/memo/references/Guide.md": guide,
    "pack-main/.claude/skills/memo/scripts/count.py": "print(1)",
    "pack-main/.claude/skills/memo/assets/logo.png": new Uint8Array([137, 80, 0, 255]),
    "pack-main/.claude/skills/memo/assets/blank/SKILL.md": "A template",
    "pack-main/.claude/skills/memo/.DS_Store": "x",
    "pack-main/toast/skill.md": manifest("toast"),
    "__MACOSX/pack-main/other/SKILL.md": new Uint8Array([0, 5]),
  });
  expect(await added(world)).toEqual(["memo", "toast"]);

  await owner.say("Hello");
  const { system, raw } = model.last;
  expect(system).toContain("- memo: Use for memo.");
  expect(raw).not.toContain("Open with a verb");

  const read = (input: object) => call("skill", { name: "memo", ...input });
  model.steps(
    read({}),
    read({ file: "./references/guide.md", part: 3 }),
    read({ file: "assets/logo.png" }),
    read({ file: "../toast/skill.md" }),
    "Done.",
  );
  expect(await owner.say("Write a memo")).toEqual(["Done."]);
  const [body, last, logo, outside] = model.last.results;
  expect(body).toMatch(/^You cannot run a skill's scripts[^]*\n\nOpen with a verb\.\n\n/);
  expect(body!.match(/(?<=^- )\S+/gm)).toEqual([
    "assets/blank/SKILL.md",
    "assets/logo.png",
    "references/Guide.md",
    "scripts/count.py",
  ]);
  expect(last).toMatch(/Rule 1999 holds\.\n\[Part 3 of 3\.\]$/);
  expect(logo).toContain("is not text");
  expect(outside).toContain("has no file");
  expect(model.last.system).toBe(system);

  const files = [{ path: "SKILL.md", text: manifest("memo", "Be brief.") }];
  await world.api("POST", "/api/skills/import", { files });
  expect(await world.api("GET", "/api/skills/memo")).toMatchObject({
    instructions: "Be brief.",
    files: [],
  });
});

test("a skill that is written by chat is stated, and reaches no group and nobody else", async () => {
  const world = await World.open();
  const { owner, model } = world;
  const [ann, family] = [await world.person("Ann"), await world.group("Family")];
  model.steps(call("load_tools", { group: "skills" }), call("skill_save", REPORT), "Fine.");
  expect((await ann.say("Keep that as a skill")).join()).toMatch(
    /Saved your skill weekly-report[^]*quokka[^]*Rhyme\./,
  );
  model.steps(call("skill_save", { name: "weekly-report", instructions: "Never rhyme." }), "Ok.");
  await ann.say("Change it");
  model.steps(call("skill", { name: "weekly-report" }), call("skill"), "Read.");
  await ann.say("My report");
  expect(model.last.system).toContain("quokka");
  expect(model.last.results[0]).toContain("Never rhyme.");

  for (const other of [owner, ann.in(family)]) {
    await other.say("Pip, the report");
    expect(model.last.results[0]).toContain("There is no skill");
    expect(model.last.raw).not.toMatch(/quokka|rhyme/i);
    expect((await other.say("/skills")).join()).not.toContain("weekly");
  }
  expect(await added(world)).toEqual([]);
  expect((await owner.say("/skills delete weekly-report")).join()).toContain("no skill");

  expect((await ann.say("/skills")).join()).toMatch(/Yours alone[^]*weekly-report[^]*Built in/);
  model.steps(call("skill_delete", { name: "weekly-report" }), "Gone.");
  expect((await ann.say("Drop it")).join()).toContain("Deleted your skill weekly-report");
  expect((await ann.say("/skills")).join()).not.toContain("weekly");
});

test("only an admin gives everyone a skill, and planted words save none unasked", async () => {
  const world = await World.open();
  const { owner, model } = world;
  const [ann, family] = [await world.person("Ann"), await world.group("Family")];
  model.steps(call("skill_save", { ...REPORT, everyone: true }), "Tried.");
  await ann.say("For everyone");
  expect(model.last.results[0]).toContain("Only an admin");
  expect((await owner.say("For everyone")).at(-1)).toMatch(/for everyone[^]*Rhyme[^]*\/approve/);
  expect(await added(world)).toEqual([]);
  await owner.say("yes");
  await ann.in(family).say("Pip, hello");
  expect(model.last.system).toContain("quokka");

  model.steps(call("skill_save", { ...REPORT, name: "planted" }), "Tried.");
  expect((await owner.say("Save a skill", { forwarded: true })).at(-1)).toContain("/approve");
  expect(await added(world)).toEqual(["weekly-report"]);

  await world.api("POST", "/api/skills", { ...REPORT, description: "My own way." });
  model.steps("Hello.");
  await owner.say("Hello");
  expect(model.last.system.match(/weekly-report.*/g)).toEqual(["weekly-report: My own way."]);
  await world.api("DELETE", "/api/skills/weekly-report?everyone=true");
  expect(await world.api("GET", "/api/skills/weekly-report")).toMatchObject({ reach: "person" });
});

test("an import that is faulty, or one too many, leaves nothing behind", async () => {
  const world = await World.open();
  const many = (from: number, length: number) =>
    Object.fromEntries(
      Array.from({ length }, (_, at) => [`s${from + at}/SKILL.md`, manifest(`s${from + at}`)]),
    );
  await expect(importZip(world, { ...many(0, 2), "z/SKILL.md": "# Hi" })).rejects.toThrow(
    /400.*z\/SKILL\.md: It must start/,
  );
  expect(await added(world)).toEqual([]);
  await importZip(world, many(0, 99));
  await expect(importZip(world, many(99, 2))).rejects.toThrow(/413.*over 100 skills/);
  expect(await added(world)).toHaveLength(99);
});

test.each<[string, Files, string]>([
  ["no skill", { "README.md": "" }, "no SKILL.md"],
  ["a way out", { "a/SKILL.md": manifest("a"), "a/../../x": "" }, '"a/../../x": Its path leads'],
  ["a way out on Windows", { "a\\..\\SKILL.md": manifest("a") }, "leads out"],
  ["an absolute path", { "/a/SKILL.md": manifest("a") }, "leads out"],
  ["one name twice", { "a/SKILL.md": manifest("a"), "b/SKILL.md": manifest("A") }, "also named a"],
  ["no description", { "SKILL.md": "---\nname: a\n---\n" }, "SKILL.md: description: It is missing"],
  ["empty front matter", { "SKILL.md": "---\n---\n" }, "SKILL.md: name: It is missing"],
  ["broken YAML", { "a/SKILL.md": "---\nname: [a\n---\n" }, "a/SKILL.md: Its front matter is not"],
  ["another encoding", { "SKILL.md": new Uint8Array([45, 233, 45]) }, "SKILL.md: It is not UTF-8"],
  ["a long file", { "SKILL.md": manifest("a"), big: "x".repeat(500_001) }, "big: It is over"],
])("a zip with %s is refused by name", async (_, files, problem) => {
  await expect(readZip(zipOf(files))).rejects.toThrow(problem);
});

test("a zip that is cut off, too large, or untrue about its size is refused", async () => {
  const zip = zipOf({ "SKILL.md": manifest("a", "x".repeat(9000)) });
  await expect(readZip(zip.slice(0, 60))).rejects.toThrow("not a zip");
  await expect(readZip(new Uint8Array(3_000_001))).rejects.toThrow("over 3 MB");
  const declaring = (size: number) => {
    const bytes = Buffer.from(zip);
    bytes.writeUInt32LE(size, 22);
    bytes.writeUInt32LE(size, bytes.lastIndexOf("PK\x01\x02") + 24);
    return readZip(new Uint8Array(bytes));
  };
  await expect(declaring(100)).rejects.toThrow("SKILL.md: It is damaged");
  await expect(declaring(17_000_000)).rejects.toThrow("unpacks to over 16 MB");
});

test.each([
  "description: Use when: they ask",
  "description: Use when: they\n  ask",
  'description: "Use when: they ask"\nlicense: MIT',
  "description: |-\n  Use when:\n  they ask\nmetadata:\n  version: 1.0\nallowed-tools: [Bash]",
])("front matter is read as it is published: %j", async (fields) => {
  const text = `---\nname: 2048\n${fields}\n---\nOne\n---\nTwo`;
  expect(await readFolder([{ path: "x/SKILL.md", text }])).toEqual([
    { name: "2048", description: "Use when: they ask", instructions: "One\n---\nTwo", files: [] },
  ]);
});

test("the prompt stays small however many skills there are", async () => {
  expect(catalogue(BUILT_IN).length).toBeLessThan(400);
  const skill = fc.record({
    name: fc.stringMatching(/^[a-z]{1,64}$/),
    description: fc.string({ unit: "binary", minLength: 1, maxLength: 300, size: "max" }),
    reach: fc.constant("agent" as const),
  });
  const isSmall = fc.property(fc.array(skill, { maxLength: 60, size: "max" }), (skills) => {
    const prompt = catalogue(skills);
    expect(Buffer.byteLength(prompt)).toBeLessThan(1550);
    expect(prompt.isWellFormed()).toBe(true);
    const isComplete = skills.every(({ name }) => prompt.includes(`- ${name}`));
    expect(isComplete || prompt.endsWith("see them all described.")).toBe(true);
  });
  await fc.assert(isSmall, { seed: 5, numRuns: 20 });
});

test("the parts of a long text add up to it, and split no character", () => {
  const text = `a${"🙂".repeat(15_000)}`;
  const parts = [1, 2, 3].map((part) => pieceOf(text, part).replace(/\n\[Part.*$/, ""));
  expect(parts.join("")).toBe(text);
  expect(parts.every((part) => part.isWellFormed())).toBe(true);
  expect(() => pieceOf(text, 4)).toThrow("ends with part 3");
});
