import { Plus } from "lucide-preact";
import type { VNode } from "preact";
import { request } from "../api/client.ts";
import { useMe } from "../api/me.ts";
import { useList } from "../api/queries.ts";
import type { Me } from "../api/types.ts";
import { Avatar, Badge } from "../components/badge.tsx";
import { DialogButton } from "../components/dialog.tsx";
import { Field } from "../components/fields.tsx";
import { List, Row } from "../components/list.tsx";
import { Section } from "../components/page.tsx";
import { SecretForm } from "./secret-form.tsx";

export function Workspaces(): VNode {
  const { workspace } = useMe();
  return (
    <Section
      title="Workspaces"
      about="Each has its own owner, numbers, people and keys. Nothing is shared."
      actions={
        <DialogButton
          icon={Plus}
          title="New workspace"
          content={(close) => (
            <SecretForm
              submit="Create workspace"
              label="Set-up link"
              advice="Send this link to the workspace's owner. It works once."
              close={close}
              run={async (value) =>
                (
                  await request<{ setupUrl: string }>("POST", "/api/workspaces", {
                    name: value("name"),
                  })
                ).setupUrl
              }
            >
              <Field label="Name" name="name" maxLength={100} />
            </SecretForm>
          )}
        >
          New workspace
        </DialogButton>
      }
    >
      <List list={useList<Me["workspace"]>("/api/workspaces")} empty={null}>
        {({ id, name }) => (
          <Row key={id} lead={<Avatar name={name} />} title={name}>
            {id === workspace.id && <Badge>Yours</Badge>}
          </Row>
        )}
      </List>
    </Section>
  );
}
