import { ArrowUp } from "lucide-preact";
import type { VNode } from "preact";
import { useRef, useState } from "preact/hooks";
import { request } from "../api/client.ts";
import { useChange } from "../api/queries.ts";
import type { Chat } from "../api/types.ts";
import { Button } from "../components/button.tsx";
import { Notice } from "../components/states.tsx";

interface Outgoing {
  messageId: string;
  text: string;
}

export function Composer({ chat, onSent }: { chat: Chat; onSent: () => void }): VNode {
  const [text, setText] = useState("");
  // Sent again, it keeps its id, so it cannot arrive twice.
  const unconfirmed = useRef<Outgoing | undefined>(undefined);
  const change = useChange(async (message: Outgoing) => {
    try {
      await request("POST", `/api/chats/${chat.id}/messages`, message);
    } catch (error) {
      unconfirmed.current = message;
      setText((typed) => [message.text, typed].filter(Boolean).join("\n"));
      throw error;
    }
  }, onSent);

  const send = (event: Event): void => {
    event.preventDefault();
    if (!text.trim()) return;
    const former = unconfirmed.current;
    unconfirmed.current = undefined;
    // `randomUUID` is missing on a plain-HTTP address in the home network.
    const messageId = crypto.getRandomValues(new Uint32Array(3)).join("-");
    setText("");
    change.mutate(former?.text === text ? former : { messageId, text });
  };
  return (
    <>
      {change.error && (
        <Notice tone="bad" isAlert>
          {change.error.message}
        </Notice>
      )}
      <form class="composer" onSubmit={send}>
        <textarea
          aria-label="Message"
          placeholder={chat.isOwn ? "Write to the assistant" : "Write in the assistant's place"}
          rows={1}
          dir="auto"
          value={text}
          onInput={({ currentTarget }) => setText(currentTarget.value)}
          onKeyDown={(event) =>
            event.key === "Enter" && !event.shiftKey && !event.isComposing && send(event)
          }
        />
        <Button kind="primary" icon={ArrowUp} label="Send" isSubmit />
      </form>
      {!chat.isOwn && !chat.quietUntil && (
        <small>Writing here takes the chat over. The assistant then stays quiet for an hour.</small>
      )}
    </>
  );
}
