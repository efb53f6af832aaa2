import assert from "node:assert/strict";
import { countTokens } from "gpt-tokenizer/encoding/o200k_base";
import { LOAD_TOOLS } from "../../../core/turn/tools.ts";
import { startWhatsApp } from "../../support/whatsapp.ts";
import type { Phone } from "../../whatsapp-server/src/index.ts";
import { atMost, type Row, show } from "../rows.ts";
import { medians } from "../timing.ts";

/** Resolves as soon as the phone has decrypted a message. `nextMessage` only polls. */
function arrivalAt({ inbox }: Phone) {
  const receive = inbox.receive.bind(inbox);
  return new Promise<string | undefined>((resolve) => {
    inbox.receive = async (...args) => {
      inbox.receive = receive;
      const message = await receive(...args);
      resolve(message?.text);
      return message;
    };
    setTimeout(resolve, 60_000).unref();
  });
}

export async function* measure(): AsyncGenerator<Row> {
  await using parts = new AsyncDisposableStack();
  const wa = parts.adopt(await startWhatsApp(), (it) => it.close());
  const ann = await wa.member("Ann");
  const { reply } = await medians(
    {
      async reply(round) {
        const [text] = await Promise.all([arrivalAt(ann), ann.send(wa.linked, `hi ${round}`)]);
        assert.equal(text, `You said hi ${round}`);
      },
    },
    51,
  );
  yield atMost("Reply through Baileys and the whole stack, median", reply, 40, "ms");

  const lastTokens = () => countTokens(wa.model.requests.at(-1)!.raw);
  await wa.ask(wa.owner, "hi");
  yield atMost('The owner\'s request for "hi", o200k tokens', lastTokens(), 4000);

  wa.when("everything", ({ raw, results }) => {
    if (results.length > 0) return "Loaded.";
    const loader = JSON.parse(raw).tools.find((tool: any) => tool.function.name === LOAD_TOOLS);
    const groups: string[] = loader.function.parameters.properties.group.enum;
    return { calls: groups.map((group) => ({ name: LOAD_TOOLS, arguments: { group } })) };
  });
  assert.equal((await wa.ask(wa.owner, "everything")).text, "Loaded.");
  yield { name: "The same with every on-demand tool loaded", figure: show(lastTokens()) };
}
