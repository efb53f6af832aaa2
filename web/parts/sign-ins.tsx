import { UserPlus } from "lucide-preact";
import type { VNode } from "preact";
import { request } from "../api/client.ts";
import { isOwner, useMe } from "../api/me.ts";
import { useList } from "../api/queries.ts";
import type { Account } from "../api/types.ts";
import { ConfirmButton } from "../components/act.tsx";
import { Avatar, Badge } from "../components/badge.tsx";
import { DialogButton } from "../components/dialog.tsx";
import { Select } from "../components/fields.tsx";
import { List, Row } from "../components/list.tsx";
import { Section } from "../components/page.tsx";
import { capitalised } from "../format.ts";
import { SecretForm } from "./secret-form.tsx";

export function SignIns(): VNode {
  const me = useMe();
  return (
    <Section
      title="Accounts"
      about="Who can sign in to this dashboard. Nobody can sign up uninvited."
      actions={
        <DialogButton
          icon={UserPlus}
          title="Invite someone"
          content={(close) => <Invite close={close} />}
        >
          Invite
        </DialogButton>
      }
    >
      <List list={useList<Account>("/api/accounts")} empty={null}>
        {({ person, name, email, role }) => (
          <Row
            key={person}
            lead={<Avatar name={name || email} />}
            title={name || email}
            detail={email}
          >
            <Badge>{capitalised(role)}</Badge>
            {role !== "owner" && person !== me.person.id && (
              <ConfirmButton
                kind="quiet"
                label={`Remove ${email}`}
                run={() => request("DELETE", `/api/accounts/${person}`)}
                done="Account removed"
                ask={{
                  title: `Remove the account of ${email}?`,
                  consequence:
                    "They are signed out everywhere, and need a new invitation to come back.",
                  verb: "Remove",
                }}
              >
                Remove
              </ConfirmButton>
            )}
          </Row>
        )}
      </List>
    </Section>
  );
}

function Invite({ close }: { close: () => void }): VNode {
  const me = useMe();
  return (
    <SecretForm
      submit="Make a link"
      label="Invitation link"
      advice="Send them this link yourself. It works once, for whoever opens it first."
      close={close}
      run={async (value) =>
        (await request<{ url: string }>("POST", "/api/accounts/invites", { role: value("role") }))
          .url
      }
    >
      <Select
        label="Role"
        name="role"
        options={
          isOwner(me)
            ? [
                ["member", "Member"],
                ["admin", "Admin"],
              ]
            : [["member", "Member"]]
        }
        hint="A member sees only their own chats, memories and jobs. An admin also manages the workspace."
      />
    </SecretForm>
  );
}
