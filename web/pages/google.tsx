import { Mail, Plus, Trash2 } from "lucide-preact";
import type { VNode } from "preact";
import { useLocation } from "preact-iso";
import { request } from "../api/client.ts";
import { isAdmin, useMe } from "../api/me.ts";
import { useGet } from "../api/queries.ts";
import { ActButton, ConfirmButton } from "../components/act.tsx";
import { Badge, Tile } from "../components/badge.tsx";
import { Copyable } from "../components/button.tsx";
import { Field } from "../components/fields.tsx";
import { Form } from "../components/form.tsx";
import { Row } from "../components/list.tsx";
import { PageFrame, Section } from "../components/page.tsx";
import { Empty, Loaded, Notice } from "../components/states.tsx";
import { toast } from "../components/toast.tsx";
import { dotted } from "../format.ts";

interface Account {
  id: string;
  email: string;
  abilities: string[];
  needsReconnecting: boolean;
}

interface Status {
  items: Account[];
  clientId: string | null;
  redirectUri: string;
}

const SERVICES = ["Calendar", "Gmail", "Drive", "Docs", "Sheets"];

async function connect(email?: string): Promise<void> {
  location.assign((await request<{ url: string }>("POST", "/api/google/connect", { email })).url);
}

export function Google(): VNode {
  const status = useGet<Status>("/api/google");
  const canSetUp = isAdmin(useMe());
  const wasDeclined = "declined" in useLocation().query;
  return (
    <PageFrame
      title="Google"
      about="Your calendar, mail and files. They work only for you, and only in private chats."
      actions={
        status.data?.clientId && (
          <ActButton kind="primary" icon={Plus} run={() => connect()}>
            Connect an account
          </ActButton>
        )
      }
    >
      {wasDeclined && <Notice tone="warn">Google gave no access, so nothing was connected.</Notice>}
      <Loaded query={status}>
        {({ items, clientId, redirectUri }) => (
          <>
            {clientId && new URL(redirectUri).origin !== location.origin && (
              <Notice tone="warn">
                Google sends you back to {new URL(redirectUri).origin}, so{" "}
                <a href={new URL("/google", redirectUri).href}>sign in there</a> to connect.
              </Notice>
            )}
            <section class="card" aria-label="Your accounts">
              {items.length === 0 && (
                <Empty icon={Mail} title="No account is connected">
                  {clientId
                    ? "Connect one, and ask “What's on tomorrow?”"
                    : "An admin must first give Errand a Google client."}
                </Empty>
              )}
              <ul class="rows">
                {items.map((account) => (
                  <Connected key={account.id} account={account} />
                ))}
              </ul>
            </section>
            {canSetUp && <SetUp {...{ clientId, redirectUri }} />}
          </>
        )}
      </Loaded>
    </PageFrame>
  );
}

function Connected({ account }: { account: Account }): VNode {
  const { id, email, abilities, needsReconnecting } = account;
  const allowed = SERVICES.flatMap((service) => {
    const own = abilities.filter((it) => it.startsWith(service.toLowerCase()));
    if (own.length === 0) return [];
    return own.every((it) => it.endsWith("-read")) ? `${service} (read only)` : service;
  });
  const disconnect = async (): Promise<void> => {
    const answer = await request<{ isRevoked: boolean }>("DELETE", `/api/google/accounts/${id}`);
    toast(answer.isRevoked ? "Disconnected" : "Disconnected. Google may still list Errand.");
  };
  return (
    <Row lead={<Tile icon={Mail} />} title={email} detail={dotted(...allowed) || "Nothing allowed"}>
      {needsReconnecting && <Badge tone="bad">Access ended</Badge>}
      <ActButton kind="quiet" label={`Reconnect ${email}`} run={() => connect(email)}>
        Reconnect
      </ActButton>
      <ConfirmButton
        kind="quiet"
        icon={Trash2}
        label={`Disconnect ${email}`}
        run={disconnect}
        ask={{
          title: `Disconnect ${email}?`,
          consequence: "Errand gives up its access. Nothing in the account is deleted.",
          verb: "Disconnect",
        }}
      />
    </Row>
  );
}

function SetUp({ clientId, redirectUri }: Omit<Status, "items">): VNode {
  return (
    <Section title="Google client" about="Set up once, for everyone in this workspace.">
      <div class="padded">
        <Form
          submit="Save"
          done="Client saved"
          run={(value) =>
            request("PUT", "/api/google/client", {
              clientId: value("clientId"),
              clientSecret: value("clientSecret"),
            })
          }
        >
          <p class="muted">
            In a{" "}
            <a
              href="https://console.cloud.google.com/auth/clients"
              target="_blank"
              rel="noreferrer"
            >
              Google Cloud project
            </a>
            , enable the Calendar, Gmail, Drive, Docs and Sheets APIs. Then create an OAuth client
            of the type “Web application”, with this authorised redirect address:
          </p>
          <Copyable label="Redirect address" value={redirectUri} />
          <Notice tone="warn">
            While the project's status is Testing, Google ends everyone's access after seven days.
            Choose “Publish app” under Audience. For your own use it needs no verification.
          </Notice>
          <Field
            label="Client ID"
            name="clientId"
            initial={clientId ?? ""}
            hint={clientId ? "If you change it, everyone must reconnect." : undefined}
          />
          <Field
            label="Client secret"
            name="clientSecret"
            type="password"
            hint="It is stored encrypted and is never shown again."
          />
        </Form>
      </div>
    </Section>
  );
}
