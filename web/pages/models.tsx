import { ArrowUp, Cpu, KeyRound, Plus, Trash2 } from "lucide-preact";
import type { VNode } from "preact";
import { request } from "../api/client.ts";
import { isOwner, useMe } from "../api/me.ts";
import { useGet, useList } from "../api/queries.ts";
import type { Model, Provider } from "../api/types.ts";
import { ActButton, ConfirmButton } from "../components/act.tsx";
import { Badge, Tile } from "../components/badge.tsx";
import { DialogButton } from "../components/dialog.tsx";
import { Field } from "../components/fields.tsx";
import { Form } from "../components/form.tsx";
import { List, Row } from "../components/list.tsx";
import { PageFrame, Section } from "../components/page.tsx";
import { Empty, Loaded } from "../components/states.tsx";
import { dotted } from "../format.ts";
import { ModelForm, probe, providerTitle } from "../parts/model-form.tsx";

export interface Chain {
  models: Model[];
  summaryModel: Model | null;
}

type Choice = Pick<Model, "provider" | "model" | "price">;

function setModels(models: Choice[]): Promise<unknown> {
  return request("PUT", "/api/models", {
    models: models.map(({ provider, model, price }) => ({ provider, model, price })),
  });
}

export function Models(): VNode {
  const chain = useGet<Chain>("/api/models");
  const me = useMe();
  return (
    <PageFrame
      title="Models and keys"
      about="What the assistant thinks with. You pay each provider directly."
    >
      <Loaded query={chain}>
        {({ models, summaryModel }) => (
          <>
            <InOrder models={models} />
            <Summaries model={summaryModel} />
            {isOwner(me) && <Providers />}
          </>
        )}
      </Loaded>
    </PageFrame>
  );
}

function InOrder({ models }: { models: Model[] }): VNode {
  const providers = useList<Provider>("/api/providers").data;
  return (
    <Section
      title="Models"
      about="The first one answers. If it fails, the next takes over."
      actions={
        <DialogButton
          kind="primary"
          icon={Plus}
          title="Add a model"
          content={(close) => (
            <ModelForm
              onDone={close}
              save={(provider, model) => setModels([...models, { provider, model }])}
            />
          )}
        >
          Add model
        </DialogButton>
      }
    >
      {models.length === 0 && (
        <Empty icon={Cpu} title="No model is set">
          Commands and reminders work without one, but the assistant cannot answer.
        </Empty>
      )}
      <ul class="rows">
        {models.map((it, at) => {
          const provider = providers?.find(({ id }) => id === it.provider);
          const others = models.toSpliced(at, 1);
          return (
            <Row
              key={it.name}
              lead={<Tile icon={Cpu} />}
              title={it.model}
              detail={dotted(
                at === 0 ? "First choice" : `Fallback ${at}`,
                provider && providerTitle(provider),
              )}
            >
              {it.isResting && <Badge tone="bad">Failing</Badge>}
              {at > 0 && (
                <ActButton
                  kind="quiet"
                  icon={ArrowUp}
                  label={`Move ${it.model} up`}
                  run={() => setModels(others.toSpliced(at - 1, 0, it))}
                />
              )}
              <ActButton
                kind="quiet"
                label={`Test ${it.model}`}
                done={`${it.model} answers`}
                run={() => probe({ provider: it.provider, model: it.model })}
              >
                Test
              </ActButton>
              <DialogButton
                kind="quiet"
                label={`Price of ${it.model}`}
                title={`Price of ${it.model}`}
                content={(close) => (
                  <Price
                    model={it}
                    close={close}
                    save={(price) => setModels(models.with(at, { ...it, price }))}
                  />
                )}
              >
                Price
              </DialogButton>
              <ConfirmButton
                kind="quiet"
                icon={Trash2}
                label={`Remove ${it.model}`}
                run={() => setModels(others)}
                ask={{
                  title: `Remove ${it.model}?`,
                  consequence:
                    others.length > 0
                      ? "Its provider and key are kept."
                      : "It is the only model, so the assistant will stop answering.",
                  verb: "Remove",
                }}
              />
            </Row>
          );
        })}
      </ul>
    </Section>
  );
}

function Price(props: {
  model: Model;
  close: () => void;
  save: (price: Model["price"]) => Promise<unknown>;
}): VNode {
  const { model, close, save } = props;
  const amount = { type: "number", min: 0, step: "any", isOptional: true } as const;
  return (
    <Form
      submit="Save"
      done="Price saved"
      onDone={close}
      onCancel={close}
      run={(value) =>
        save(
          value("input") || value("output")
            ? { ...model.price, input: Number(value("input")), output: Number(value("output")) }
            : undefined,
        )
      }
    >
      <p class="muted">
        Dollars for a million tokens. Leave both empty to use Errand's own price list. A model that
        is not on that list counts as free, so only budgets in tokens hold it back.
      </p>
      <div class="pair">
        <Field label="Input" name="input" initial={model.price?.input} {...amount} />
        <Field label="Output" name="output" initial={model.price?.output} {...amount} />
      </div>
    </Form>
  );
}

function Summaries({ model }: { model: Model | null }): VNode {
  const set = (summaryModel: Choice | null): Promise<unknown> =>
    request("PUT", "/api/models", { summaryModel });
  return (
    <Section title="Summaries" about="Long chats are summarised. A cheaper model does that well.">
      <ul class="rows">
        <Row title={model?.model ?? "The first model"}>
          {model && (
            <ActButton kind="quiet" run={() => set(null)}>
              Use the first model
            </ActButton>
          )}
          <DialogButton
            title="Model for summaries"
            content={(close) => (
              <ModelForm onDone={close} save={(provider, name) => set({ provider, model: name })} />
            )}
          >
            Change
          </DialogButton>
        </Row>
      </ul>
    </Section>
  );
}

function Providers(): VNode {
  return (
    <Section title="Keys" about="A key is stored encrypted and is never shown again.">
      <List
        list={useList<Provider>("/api/providers")}
        empty={<p class="padded muted">Adding a model saves its provider's key here.</p>}
      >
        {(provider) => {
          const { id, name, baseUrl, kind, hasKey } = provider;
          const title = providerTitle(provider);
          return (
            <Row
              key={id}
              lead={<Tile icon={KeyRound} />}
              title={title}
              detail={dotted(hasKey ? "Key saved" : "No key", baseUrl)}
            >
              <DialogButton
                kind="quiet"
                title={`New key for ${title}`}
                content={(close) => (
                  <Form
                    submit="Check and save"
                    done="Key saved"
                    onDone={close}
                    onCancel={close}
                    run={async (value) => {
                      await probe({ provider: id, apiKey: value("apiKey") });
                      await request("POST", "/api/providers", {
                        name,
                        baseUrl,
                        kind,
                        apiKey: value("apiKey"),
                      });
                    }}
                  >
                    <Field label="API key" name="apiKey" type="password" />
                  </Form>
                )}
              >
                Replace key
              </DialogButton>
              <ConfirmButton
                kind="quiet"
                icon={Trash2}
                label={`Remove ${title}`}
                run={() => request("DELETE", `/api/providers/${id}`)}
                ask={{
                  title: `Remove ${title}?`,
                  consequence: "Its key is erased, and the assistant stops using its models.",
                  verb: "Remove",
                }}
              />
            </Row>
          );
        }}
      </List>
    </Section>
  );
}
