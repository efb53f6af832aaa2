import { KeyRound, Plus } from "lucide-preact";
import type { VNode } from "preact";
import { request } from "../api/client.ts";
import { useList } from "../api/queries.ts";
import type { Token } from "../api/types.ts";
import { ConfirmButton } from "../components/act.tsx";
import { Tile } from "../components/badge.tsx";
import { DialogButton } from "../components/dialog.tsx";
import { Checkbox, Field } from "../components/fields.tsx";
import { List, Row } from "../components/list.tsx";
import { Section } from "../components/page.tsx";
import { capitalised, day, dotted } from "../format.ts";
import { SecretForm } from "./secret-form.tsx";

const SCOPES = {
  read: "See what you can see.",
  chat: "Talk to the assistant, also from OpenAI-compatible apps.",
  write: "Change what you can change.",
};

export function Tokens(): VNode {
  return (
    <Section
      title="API tokens"
      about={
        <>
          For scripts and apps that act as you, through <a href="/api/openapi.json">the API</a>.
        </>
      }
      actions={
        <DialogButton
          icon={Plus}
          title="New API token"
          content={(close) => <NewToken close={close} />}
        >
          New token
        </DialogButton>
      }
    >
      <List
        list={useList<Token>("/api/tokens")}
        empty={<p class="padded muted">You have no tokens.</p>}
      >
        {({ id, name, scopes, createdAt }) => (
          <Row
            key={id}
            lead={<Tile icon={KeyRound} />}
            title={name}
            detail={dotted(
              scopes ? capitalised(scopes.join(", ")) : "All your rights",
              `Made: ${day(createdAt)}`,
            )}
          >
            <ConfirmButton
              label={`Revoke ${name}`}
              run={() => request("DELETE", `/api/tokens/${id}`)}
              done="Revoked"
              ask={{
                title: `Revoke ${name}?`,
                consequence: "Whatever uses this token stops working at once.",
                verb: "Revoke",
              }}
            >
              Revoke
            </ConfirmButton>
          </Row>
        )}
      </List>
    </Section>
  );
}

function NewToken({ close }: { close: () => void }): VNode {
  return (
    <SecretForm
      submit="Create token"
      label="Token"
      advice="Copy the token now. It is never shown again."
      close={close}
      run={async (value) => {
        const scopes = Object.keys(SCOPES).filter(value);
        if (scopes.length === 0) throw new Error("Choose at least one thing that it may do.");
        return (
          await request<{ token: string }>("POST", "/api/tokens", { name: value("name"), scopes })
        ).token;
      }}
    >
      <Field label="Name" name="name" maxLength={100} placeholder="Home Assistant" />
      {Object.entries(SCOPES).map(([name, hint]) => (
        <Checkbox key={name} label={capitalised(name)} isOn={name === "chat"} {...{ name, hint }} />
      ))}
    </SecretForm>
  );
}
