import { Headphones, MessagesSquare, SquarePen, Users } from "lucide-preact";
import type { VNode } from "preact";
import { useEffect, useState } from "preact/hooks";
import { useLocation } from "preact-iso/router";
import { request, withQuery } from "../api/client.ts";
import { isOwner, useMe } from "../api/me.ts";
import { useChange, useGet, useList } from "../api/queries.ts";
import type { Chat } from "../api/types.ts";
import { Avatar } from "../components/badge.tsx";
import { LinkButton } from "../components/button.tsx";
import { DialogButton } from "../components/dialog.tsx";
import { SearchBox } from "../components/fields.tsx";
import { List } from "../components/list.tsx";
import { useTitle } from "../components/page.tsx";
import { Empty, Loaded } from "../components/states.tsx";
import { channelTitle, recently } from "../format.ts";
import { ChatState, nameOf } from "../parts/chat-settings.tsx";
import { ContactPicker } from "../parts/contact-picker.tsx";
import { Conversation } from "../parts/conversation.tsx";

export function Chats(): VNode {
  useTitle("Chats");
  const id = useLocation().path.split("/")[2];
  const [query, setQuery] = useState("");
  const chats = useList<Chat>(withQuery("/api/chats", { query }));
  const me = useMe();
  return (
    <div class={id ? "chats is-open" : "chats"}>
      <div class="chat-list">
        <div class="chat-head">
          <h1>Chats</h1>
          {isOwner(me) && (
            <DialogButton
              kind="quiet"
              icon={Headphones}
              label="Listen to a chat"
              title="Listen to a chat"
              content={() => <Listen />}
            />
          )}
          <LinkButton kind="quiet" icon={SquarePen} href="/chats/web" label="Open your chat" />
        </div>
        <SearchBox label="Search by name" onSearch={setQuery} />
        <div class="scroller">
          <List
            list={chats}
            empty={
              <Empty icon={MessagesSquare} title={query ? "No chat matches" : "No chats yet"}>
                {!query && "Conversations with the assistant appear here."}
              </Empty>
            }
          >
            {(chat) => (
              <li key={chat.id}>
                <a class="row" href={`/chats/${chat.id}`} aria-current={chat.id === id && "true"}>
                  <Avatar name={nameOf(chat)} icon={chat.kind === "group" ? Users : undefined} />
                  <span class="row-text">
                    <span class="row-title clip">{nameOf(chat)}</span>
                    <small>
                      {channelTitle(chat.channel)} · {recently(chat.activeAt)}
                    </small>
                  </span>
                  <ChatState chat={chat} />
                </a>
              </li>
            )}
          </List>
        </div>
      </div>
      <div class="chat-pane">
        {id === "web" ? (
          <OwnChat />
        ) : id ? (
          <Opened key={id} id={id} />
        ) : (
          <Empty
            icon={MessagesSquare}
            title="Choose a chat"
            action={<LinkButton href="/chats/web">Talk to the assistant</LinkButton>}
          >
            Read along, step in yourself, or talk to the assistant right here.
          </Empty>
        )}
      </div>
    </div>
  );
}

function Opened({ id }: { id: string }): VNode {
  return (
    <Loaded query={useGet<Chat>(`/api/chats/${id}`)}>
      {(chat) => <Conversation chat={chat} />}
    </Loaded>
  );
}

function OwnChat(): VNode {
  const { route } = useLocation();
  const { mutate, error } = useChange(
    () => request<Chat>("POST", "/api/chats/web"),
    ({ id }) => location.pathname === "/chats/web" && route(`/chats/${id}`, true),
  );
  useEffect(() => mutate(), []);
  return <Loaded query={{ data: undefined, error, refetch: mutate }}>{() => null}</Loaded>;
}

function Listen(): VNode {
  return (
    <div class="form">
      <p class="muted">
        The assistant keeps what is written there from now on, so that you can search it or ask for
        a digest. It can never write in that chat.
      </p>
      <ContactPicker
        verb="Listen"
        done="Listening"
        pick={async (connection, { address, kind, name }) => {
          const { id } = await request<Chat>("POST", "/api/chats", {
            connection,
            address,
            kind,
            name: name || undefined,
          });
          await request("PATCH", `/api/chats/${id}`, { mode: "listen" });
        }}
      />
    </div>
  );
}
