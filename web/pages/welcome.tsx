import { Check } from "lucide-preact";
import type { VNode } from "preact";
import { request } from "../api/client.ts";
import { useGet, useList } from "../api/queries.ts";
import type { Chat, Connection, Decision, Message, Profile } from "../api/types.ts";
import { ActButton } from "../components/act.tsx";
import { LinkButton } from "../components/button.tsx";
import { Doorway } from "../components/page.tsx";
import { Loaded, Notice, Waiting } from "../components/states.tsx";
import { Bubble } from "../parts/bubble.tsx";
import { LinkWhatsApp } from "../parts/link-whatsapp.tsx";
import { ModelForm } from "../parts/model-form.tsx";
import { Pairing } from "../parts/pairing.tsx";

const STEPS = [
  {
    short: "Model",
    title: "Choose a model",
    about: "The assistant thinks with a model from a provider that you choose and pay directly.",
  },
  {
    short: "Number",
    title: "Choose a number",
    about: "Decide where the assistant lives. You can change this later.",
  },
  {
    short: "Link",
    title: "Link WhatsApp",
    about: "Errand joins as a linked device, like WhatsApp on a computer.",
  },
  {
    short: "Say hello",
    title: "Say hello",
    about: "WhatsApp is linked. One message shows that everything works.",
  },
] as const;

/** The step follows from what is set up, so leaving and coming back loses nothing. */
export function Welcome(): VNode {
  const profile = useGet<Profile>("/api/status");
  const connections = useList<Connection>("/api/connections");
  if (!profile.data || !connections.data) {
    return (
      <Doorway title="Set up Errand">
        <Loaded query={profile.data ? { ...connections, data: undefined } : profile}>
          {() => null}
        </Loaded>
      </Doorway>
    );
  }
  const linked = connections.data.filter(({ channel }) => channel === "whatsapp");
  const whatsapp = linked.find(({ state }) => state === "connected") ?? linked[0];
  const step = !profile.data.model ? 0 : !whatsapp ? 1 : whatsapp.state !== "connected" ? 2 : 3;
  const { title, about } = STEPS[step];
  return (
    <Doorway
      {...{ title, about }}
      isWide
      above={<Progress step={step} />}
      actions={
        <>
          <a href="/">Skip to the dashboard</a>
          {step === 2 && whatsapp && !whatsapp.account && (
            <ActButton
              kind="quiet"
              run={() => request("DELETE", `/api/connections/${whatsapp.id}`)}
            >
              Choose another number
            </ActButton>
          )}
        </>
      }
    >
      {step === 0 && (
        <ModelForm
          save={(provider, model) =>
            request("PUT", "/api/models", { models: [{ provider, model }] })
          }
        />
      )}
      {step === 1 && <LinkWhatsApp />}
      {step === 2 && whatsapp && <Pairing connection={whatsapp} />}
      {step === 3 && whatsapp && (
        <FirstMessage connection={whatsapp} name={profile.data.assistantName} />
      )}
    </Doorway>
  );
}

function Progress({ step }: { step: number }): VNode {
  return (
    <ol class="steps" aria-label="Steps">
      {STEPS.map(({ short }, at) => (
        <li key={short} class={at < step ? "done" : ""} aria-current={at === step && "step"}>
          <span aria-hidden="true">{at < step ? <Check strokeWidth={3} /> : at + 1}</span>
          {short}
        </li>
      ))}
    </ol>
  );
}

function FirstMessage({ connection, name }: { connection: Connection; name: string }): VNode {
  const chat = useList<Chat>("/api/chats").data?.find(
    (it) => it.isOwn && it.connection === connection.id,
  );
  const messages = useList<Message>(chat && `/api/chats/${chat.id}/messages?limit=2`).data ?? [];
  const latest = useList<Decision>("/api/decisions?limit=1").data?.[0];
  const isRefused = latest?.connection === connection.id && latest.reason !== "admitted";
  const isAnswered = messages[0]?.from === "assistant" && messages[1]?.from === "person";
  return (
    <div class="form">
      {!isAnswered && (
        <p>
          {connection.mode === "self-chat"
            ? `In WhatsApp, open the chat with yourself (it is marked “You”) and write anything to ${name}.`
            : `From your own phone, send any WhatsApp message to ${connection.account ?? "the linked number"}.`}
        </p>
      )}
      {messages.length > 0 && (
        <div class="bubbles">
          {messages.toReversed().map((message) => (
            <Bubble key={message.seq} message={message} isOwnChat />
          ))}
        </div>
      )}
      {isRefused && (
        <Notice tone="warn">A message came and was not answered. {latest.explanation}</Notice>
      )}
      {isAnswered && !isRefused ? (
        <Notice
          tone="good"
          action={
            <LinkButton kind="primary" href="/">
              Open the dashboard
            </LinkButton>
          }
        >
          {name} answered. You are all set.
        </Notice>
      ) : (
        <Waiting>
          {messages[0]?.from === "person" ? `${name} is writing…` : "Waiting for your message…"}
        </Waiting>
      )}
    </div>
  );
}
