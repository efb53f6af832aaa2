import { expect, test } from "vitest";
import { call, World } from "../../test/workerd/world.ts";
import "./writers/csv.ts";

const table = (value: string) =>
  call("make_file", { format: "csv", title: "Q1/Q2", rows: [["Who"], [value]] });

test("a file follows the reply, once its tools are loaded", async () => {
  const { owner, model } = await World.open();
  model.steps("Hello.");
  await owner.say("Hi");
  expect(model.last.tools).not.toContain("make_file");

  model.steps(call("load_tools", { group: "files" }), table("bob@example.com"), "Here.");
  expect((await owner.say("A table"))[0]).toBe("Here.");
  const files = owner.received.flatMap(({ file }) => file ?? []);
  expect(files).toMatchObject([{ name: "Q1 Q2.csv", mime: "text/csv", kind: "document" }]);
  expect(new TextDecoder().decode(files[0]!.bytes)).toBe("Who\r\nbob@example.com\r\n");
});

test("a null from the model is an empty cell, or a gap in a chart", async () => {
  const { owner, model } = await World.open();
  model.steps(call("make_file", { format: "csv", rows: [["a", null, "c"]] }), "Here.");
  await owner.say("A table");
  expect(new TextDecoder().decode(owner.received.at(-1)!.file?.bytes)).toBe("a,,c\r\n");

  const series = [{ values: [null] }];
  model.steps(call("make_chart", { type: "line", title: "", labels: ["a"], series }), "No.");
  await owner.say("A chart of nothing but a gap");
  expect(model.last.results[0]).toContain("at least one number");
});

test("a file cannot carry what a reply would hide", async () => {
  const world = await World.open();
  const owner = world.owner.in(await world.group("Family"));
  const attempts = [
    [table("bob@example.com"), "personal details"],
    [call("make_file", { format: "pdf", markdown: "bob@**example**.com" }), "personal details"],
    [
      call("make_chart", {
        type: "pie",
        title: "",
        labels: ["bob@example.com"],
        series: [{ values: [1] }],
      }),
      "personal details",
    ],
    [table("sk-stand-in-0123456789abcdef"), "a key"],
  ] as const;
  for (const [attempt, cause] of attempts) {
    world.model.steps(attempt, "No.");
    await owner.say("Pip, a file");
    expect(world.model.last.results[0]).toContain(cause);
  }
  expect(owner.received.filter(({ file }) => file)).toEqual([]);

  world.model.steps(table("ann@example.com"), "Here.");
  await owner.say("Pip, put ann@example.com in a file");
  expect(owner.received.filter(({ file }) => file)).toHaveLength(1);
});
