import { RefreshCw, ScrollText } from "lucide-preact";
import type { VNode } from "preact";
import { useGet, useList } from "../api/queries.ts";
import type { Account, AuditEntry } from "../api/types.ts";
import { Avatar, Badge } from "../components/badge.tsx";
import { Button } from "../components/button.tsx";
import { List, Row } from "../components/list.tsx";
import { PageFrame } from "../components/page.tsx";
import { Empty, type Tone } from "../components/states.tsx";
import { capitalised, dotted, moment } from "../format.ts";

/** An action that is not here is shown by its name. */
const TITLES: Record<string, string> = {
  account_create: "Created their account",
  account_invite: "Made an invitation",
  account_remove: "Removed an account",
  password_change: "Changed their password",
  role_set: "Changed someone's role",
  session_revoke: "Signed a device out",
  budgets_update: "Changed the budgets",
  chat_listen: "Listened to a chat",
  chat_pause: "Paused a chat",
  chat_resume: "Resumed a chat",
  chat_update: "Changed a chat's settings",
  connection_create: "Added a connection",
  connection_pair: "Linked a connection again",
  connection_remove: "Removed a connection",
  connection_update: "Changed a connection",
  dashboard_link: "Asked for a link to the dashboard",
  chat_link: "Linked a chat to their account",
  link_code_create: "Made a code to link a chat",
  forget: "Deleted a memory",
  model_choose: "Chose a model",
  model_set: "Set the model",
  models_set: "Changed the models",
  people_allow: "Allowed people",
  people_block: "Blocked people",
  provider_remove: "Removed a provider",
  provider_save: "Saved a provider's key",
  quiet_hours: "Changed quiet hours",
  remember: "Saved a memory",
  timezone_set: "Set their time zone",
  token_create: "Made an API token",
  token_revoke: "Revoked an API token",
  workspace_create: "Made a workspace",
  workspace_update: "Changed the preferences",
};

const TONES: Record<string, Tone> = { started: "warn", refused: "bad", denied: "bad" };

export function Audit(): VNode {
  const entries = useList<AuditEntry>("/api/audit");
  const accounts = useList<Account>("/api/accounts").data;
  const people = useGet<{ items: { id: string; name: string }[] }>("/api/people?limit=200").data
    ?.items;
  const nameOf = (id: string): string =>
    (id === "phone" && "The linked phone") ||
    accounts?.find(({ person }) => person === id)?.name ||
    people?.find((it) => it.id === id)?.name ||
    capitalised(id);
  return (
    <PageFrame
      title="Audit log"
      about="Who changed or approved what. It never holds what was written."
      actions={
        <Button icon={RefreshCw} onClick={entries.refetch}>
          Refresh
        </Button>
      }
    >
      <div class="card">
        <List
          list={entries}
          empty={<Empty icon={ScrollText} title="Nothing has been changed yet" />}
        >
          {({ id, action, person, chat, approval, outcome, createdAt }) => (
            <Row
              key={id}
              lead={<Avatar name={nameOf(person)} />}
              title={TITLES[action] ?? capitalised(action.replaceAll("_", " "))}
              detail={dotted(
                nameOf(person),
                moment(createdAt),
                chat && "in a chat",
                approval && `approval ${approval}`,
              )}
            >
              {outcome !== "done" && (
                <Badge tone={TONES[outcome]}>
                  {outcome === "started" ? "Outcome unknown" : capitalised(outcome)}
                </Badge>
              )}
            </Row>
          )}
        </List>
      </div>
    </PageFrame>
  );
}
