import { LLMock } from "@copilotkit/aimock";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { PROVIDER_KINDS, type ProviderKind } from "../core/model/types.ts";
import { type Script, startModel } from "./stand-ins/model.ts";
import { Tenant } from "./support/tenant.ts";
import { startWhatsApp, type WhatsAppInstallation } from "./support/whatsapp.ts";

let wa: WhatsAppInstallation;
let owner: Tenant;

beforeAll(async () => {
  wa = await startWhatsApp();
  owner = new Tenant(wa.errand);
});
afterAll(() => wa?.close());

const usesTools: Script = ({ input, results }) => {
  if (results.length > 0) return `Saw ${results.length} results.`;
  const calls = [
    { name: "load_tools", arguments: { group: "jobs" } },
    { name: "remember", arguments: { fact: input.split("\n").at(-1) } },
  ];
  return { calls };
};

async function addProvider(kind: ProviderKind, name: string = kind) {
  const server = await startModel({ provider: kind, script: usesTools });
  onTestFinished(async () => {
    await server.close();
    expect(server.violations).toEqual([]);
  });
  const { url: baseUrl, apiKey, model } = server;
  await owner.call("POST", "/api/providers", { name, kind, baseUrl, apiKey });
  return { server, choice: { provider: name, model } };
}

const use = (...models: object[]) => owner.call("PUT", "/api/models", { models });

// One conversation runs through all of these, so each gets the calls of all before it.
test.each(PROVIDER_KINDS)(
  "%s takes over a conversation and completes a tool-using turn",
  async (kind) => {
    const { server, choice } = await addProvider(kind);
    await use(choice);
    expect(await owner.ask(`I like ${kind}`)).toMatch(
      new RegExp(`^Saw 2 results\\.\\s+Remembered \\(\\d+\\): I like ${kind}$`),
    );
    expect(server.requests[1]!.tools).toContain("jobs_list");
  },
);

test("a turn goes on at another provider between a tool call and its result", async () => {
  const [first, second] = [await addProvider("gemini"), await addProvider("deepseek")];
  first.server.script = (request) =>
    request.results.length > 0 ? { error: "overloaded" } : usesTools(request);
  await use(first.choice, second.choice);
  await owner.ask("/remember I began earlier");
  expect(await owner.ask("I like change")).toMatch(/^Saw 2 results\.\s+Remembered/);
  expect(second.server.requests.map(({ results }) => results.length)).toEqual([2]);
  expect(second.server.requests[0]!.input).toContain("I began earlier");
});

test("the loop runs against aimock", async () => {
  const mock = new LLMock({ port: 0, host: "127.0.0.1", chunkSize: 3 });
  const baseUrl = `${await mock.start()}/v1`;
  onTestFinished(() => mock.stop());
  const toolCalls = [{ name: "list", arguments: '{"name":"shopping","add":["figs"]}' }];
  mock.addFixtures([
    { match: { hasToolResult: true }, response: { content: "Added." } },
    { match: { userMessage: "We need figs" }, response: { toolCalls } },
  ]);
  await owner.call("POST", "/api/providers", { name: "aimock", baseUrl, apiKey: "key" });
  await use({ provider: "aimock", model: "gpt-4o" });
  await owner.ask("/new");
  expect(await owner.ask("We need figs")).toMatch(/^Added\.[^]*figs/);
  expect(await owner.ask("/list shopping")).toContain("figs");
});

test("a local server that has stopped is charged for one attempt, not for each", async () => {
  const { server, choice } = await addProvider("ollama", "stopped");
  await use(choice);
  await server.close();
  const spent = async () => (await owner.list("/api/usage"))[0].tokens;
  const before = await spent();
  expect(await owner.ask("Anyone there?")).toContain("cannot be reached");
  expect((await spent()) - before).toBeLessThan(2 * 4096);
});

test("someone who is added to a WhatsApp group cannot search what came before", async () => {
  const bob = await wa.member("Bob");
  const chat = await wa.group([wa.owner]);
  await wa.verdict(wa.owner, "the early walrus", { chat });
  chat.add(bob, { by: wa.owner });
  await wa.verdict(wa.owner, "the later walrus", { chat });
  expect((await wa.ask(wa.owner, "/search walrus", { chat })).text).toMatch(/later[^]*early/);
  await wa.untilText(bob, "early", chat);
  const { text } = await wa.ask(bob, "/search walrus", { chat });
  expect(text).toContain("later");
  expect(text).not.toContain("early");
});
