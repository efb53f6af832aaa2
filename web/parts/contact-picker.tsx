import { BookUser, Users } from "lucide-preact";
import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { withQuery } from "../api/client.ts";
import { useList } from "../api/queries.ts";
import type { Contact } from "../api/types.ts";
import { ActButton } from "../components/act.tsx";
import { Avatar, Badge } from "../components/badge.tsx";
import { SearchBox } from "../components/fields.tsx";
import { List, Row } from "../components/list.tsx";
import { Empty } from "../components/states.tsx";
import { WithConnection } from "./connection.tsx";

interface Props {
  verb: string;
  done: string;
  pick: (connection: string, contact: Contact) => Promise<unknown>;
}

/** People and groups by the names that the linked phone has for them. */
export function ContactPicker(props: Props): VNode {
  return (
    <WithConnection channel="whatsapp">
      {(id) => <Contacts key={id} connection={id} {...props} />}
    </WithConnection>
  );
}

function Contacts({ connection, verb, done, pick }: Props & { connection: string }): VNode {
  const [query, setQuery] = useState("");
  const [picked, setPicked] = useState<string[]>([]);
  const contacts = useList<Contact>(
    query && withQuery(`/api/connections/${connection}/contacts`, { query }),
  );
  return (
    <div class="card divided">
      <SearchBox label="Search the phone by name" onSearch={setQuery} />
      <div class="picker">
        {!query ? (
          <Empty icon={BookUser} title="Type a name">
            People and groups are found by the names that the linked phone has for them.
          </Empty>
        ) : (
          <List
            list={contacts}
            empty={
              <Empty icon={BookUser} title="Nobody found">
                Just after linking, the phone may need a minute to share its contacts.
              </Empty>
            }
          >
            {(contact) => {
              const { address, kind, number } = contact;
              const name = contact.name || number || address;
              return (
                <Row
                  key={address}
                  lead={<Avatar name={name} icon={kind === "group" ? Users : undefined} />}
                  title={name}
                  detail={kind === "group" ? "Group" : number}
                >
                  {picked.includes(address) ? (
                    <Badge tone="good">{done}</Badge>
                  ) : (
                    <ActButton
                      label={`${verb} ${name}`}
                      run={async () => {
                        await pick(connection, contact);
                        setPicked((before) => [...before, address]);
                      }}
                    >
                      {verb}
                    </ActButton>
                  )}
                </Row>
              );
            }}
          </List>
        )}
      </div>
    </div>
  );
}
