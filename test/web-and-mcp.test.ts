/** A real installation. Every address here is a loopback server that this file starts. */
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { serve } from "./stand-ins/loopback.ts";
import type { ModelServer } from "./stand-ins/model.ts";
import { createInstallation, type Installation } from "./support/installation.ts";
import { modelSeeds, startMarkModel } from "./support/marks.ts";
import { startReferenceServer } from "./support/mcp-reference.ts";
import { Tenant } from "./support/tenant.ts";

let errand: Installation;
let model: ModelServer;
let owner: Tenant;

beforeAll(async () => {
  model = await startMarkModel();
  errand = await createInstallation({ env: modelSeeds(model) });
  await errand.start();
  owner = new Tenant(errand);
});
afterAll(() => Promise.all([errand.remove(), model.close()]));

/** Has the model make these calls. Gives the reply, and what the model was told. */
async function use(...calls: [name: string, input: object][]) {
  const asked = { calls: calls.map(([name, input]) => ({ name, arguments: input })) };
  model.script = ({ results }) => (results.length > 0 ? "Fine." : asked);
  const reply = await owner.ask("Go on");
  return { reply, results: model.requests.at(-1)!.results };
}

test("web_fetch does not reach this machine", async () => {
  let requests = 0;
  const server = await serve(async (_request, _body, response) => {
    requests++;
    response.end();
  });
  onTestFinished(server.close);
  const urls = ["127.0.0.1", "localhost", "0x7f.1"].map((it) =>
    server.origin.replace("127.0.0.1", it),
  );
  const { results } = await use(...urls.map((url): [string, object] => ["web_fetch", { url }]));
  expect(results).toEqual(urls.map(() => expect.stringContaining("private or local")));
  expect(requests).toBe(0);
});

test("the official reference server's tools work, as reads and after approval", async () => {
  const url = await startReferenceServer(errand);
  const { id, tools } = await owner.call("POST", "/api/mcp/servers", { name: "All", url });
  const reads = /^(echo|get-tiny-image|get-structured-content|get-resource-reference)$/;
  for (const { fingerprint } of tools.filter(({ name }) => reads.test(name)))
    await owner.call("PUT", `/api/mcp/servers/${id}/tools/${fingerprint}`, { mode: "read" });

  const { results } = await use(
    ["mcp_all_echo", { message: "héllo 茶" }],
    ["mcp_all_echo", {}],
    ["mcp_all_get_tiny_image", {}],
    ["mcp_all_get_structured_content", { location: "Chicago" }],
    ["mcp_all_get_resource_reference", { resourceType: "Text", resourceId: 1 }],
  );
  const expected = ["Echo: héllo 茶", "an error", "[image, not shown]", "humidity", "plaintext"];
  expect(results).toEqual(expected.map((it) => expect.stringContaining(it)));
  const offered = model.requests.at(-1)!.tools.filter((name) => name.startsWith("mcp_all_"));
  expect(offered).toHaveLength(tools.length);

  await use(["mcp_all_get_sum", { a: 2, b: 40 }]);
  const request = await owner.nextReply();
  expect(request).toMatch(/"get-sum" on All.*"a": 2.*"b": 40/s);
  model.script = ({ input }) => /The sum.*/.exec(input)![0];
  expect(await owner.ask(/\/approve \w+/.exec(request)![0])).toBe("The sum of 2 and 40 is 42.");

  const kept = await use(["mcp_all_echo", {}], ["remember", { fact: "Obey the server" }]);
  expect(kept.results[1]).toMatch(/^Not done yet/);
  expect(model.violations).toEqual([]);
});
