import { Settings2 } from "lucide-preact";
import type { VNode } from "preact";
import { request } from "../api/client.ts";
import { isOwner, useMe } from "../api/me.ts";
import type { Chat } from "../api/types.ts";
import { useAct } from "../components/act.tsx";
import { Badge } from "../components/badge.tsx";
import { DialogButton } from "../components/dialog.tsx";
import { Choices, Switch } from "../components/fields.tsx";

const MODES: { value: Chat["mode"]; title: string; text: string }[] = [
  { value: "serve", title: "Answer", text: "The assistant answers by the usual rules." },
  { value: "paused", title: "Pause", text: "It reads along and stays quiet until you resume." },
  {
    value: "listen",
    title: "Only listen",
    text: "It keeps the chat for your search and digests, and can never write here.",
  },
];

export function nameOf({ isOwn, name }: Chat): string {
  return isOwn ? "Your chat" : name;
}

export function changeChat({ id }: Chat, changes: Partial<Chat>): Promise<unknown> {
  return request("PATCH", `/api/chats/${id}`, changes);
}

export function ChatState({ chat, otherwise }: { chat: Chat; otherwise?: VNode }): VNode | null {
  if (chat.mode === "listen") return <Badge>Listening</Badge>;
  if (chat.mode === "paused") return <Badge tone="warn">Paused</Badge>;
  return chat.quietUntil ? <Badge tone="warn">Taken over</Badge> : (otherwise ?? null);
}

export function ChatSettingsButton({ chat }: { chat: Chat }): VNode {
  return (
    <DialogButton
      kind="quiet"
      icon={Settings2}
      label={`Settings of ${chat.name}`}
      title={chat.name}
      content={() => <Settings chat={chat} />}
    />
  );
}

function Settings({ chat }: { chat: Chat }): VNode {
  const { act, input } = useAct((changes: Partial<Chat>) => changeChat(chat, changes), "Saved");
  const shown = { ...chat, ...input };
  const mayListen = isOwner(useMe()) && chat.canRead;
  return (
    <div class="form">
      <Choices
        label="What the assistant does here"
        choices={MODES.filter(({ value }) => mayListen || value !== "listen")}
        value={shown.mode}
        onChange={(mode) => act({ mode })}
      />
      {chat.kind === "group" && (
        <div class="card divided">
          <Switch
            label="Allowed"
            hint="The group is on the allowlist."
            isOn={shown.allowed}
            onChange={(allowed) => act({ allowed })}
          />
          <Switch
            label="Mask private details"
            hint="Email addresses, phone numbers and long numbers are hidden in replies, unless they were posted here."
            isOn={shown.masks}
            onChange={(masks) => act({ masks })}
          />
        </div>
      )}
    </div>
  );
}
