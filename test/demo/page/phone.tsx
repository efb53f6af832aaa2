import { ArrowUp, Users } from "lucide-preact";
import { type ComponentChildren, Fragment, h } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { ASSISTANT, type ChatName, MAX_TEXT_LENGTH, type Message, SPEAKERS } from "../cast.ts";
import { type Piece, readMarkup } from "./markup.ts";
import { SCENES } from "./scenes.ts";

/** The answers that Errand spells out when it asks the owner something. */
const OFFERED = /\/(?:approve|deny) [A-Z\d]{6}\b|\/(?:allow|block) \+\d+/g;

interface Props {
  chat: ChatName;
  messages: Message[];
  isTyping: boolean;
  speaker: string;
  problem: string;
  onSpeaker: (name: string) => void;
  /** Resolves with whether it was sent. */
  onSend: (text: string) => Promise<boolean>;
}

export function Phone({ chat, messages, isTyping, speaker, problem, onSpeaker, onSend }: Props) {
  const { title, opening } = SCENES[chat];
  const names = SPEAKERS[chat].map(({ name }) => name);
  const isGroup = names.length > 1;
  const status = isGroup ? `${names.join(", ")}, ${ASSISTANT.name} (scripted)` : "Scripted model";
  const log = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    const shown = log.current!;
    // This runs at once, and again when a keyboard takes part of the screen.
    const observer = new ResizeObserver(() => (shown.scrollTop = shown.scrollHeight));
    observer.observe(shown);
    return () => observer.disconnect();
  }, [messages.at(-1)?.id, isTyping]);
  function answer(command: string) {
    // The button is about to go, and the keyboard's place would go with it.
    log.current!.focus();
    void onSend(command);
  }

  return (
    <section class="phone" aria-label="Pretend phone">
      <header>
        <span class="avatar" aria-hidden="true">
          {isGroup ? <Users /> : title[0]}
        </span>
        <div>
          <h2>{title}</h2>
          <small>{isTyping ? `${ASSISTANT.name} is typing…` : status}</small>
        </div>
      </header>
      <div class="log" role="log" aria-label="Messages" tabIndex={0} ref={log}>
        <p class="opening">{opening}</p>
        {messages.map((message) => (
          <Fragment key={message.id}>
            <Bubble message={message} isOwn={message.from === speaker} isNamed={isGroup} />
            <div class="answers">
              {unansweredIn(message, messages).map((command) => (
                <button type="button" onClick={() => answer(command)}>
                  {command}
                </button>
              ))}
            </div>
          </Fragment>
        ))}
        {isTyping && (
          <div class="bubble typing" aria-hidden="true">
            <i />
            <i />
            <i />
          </div>
        )}
      </div>
      {isGroup && (
        <div class="speakers" role="group" aria-label="Write as">
          <span aria-hidden="true">Write as</span>
          {names.map((name) => (
            <button type="button" aria-pressed={name === speaker} onClick={() => onSpeaker(name)}>
              {name}
            </button>
          ))}
        </div>
      )}
      <p class="problem" role="alert">
        {problem}
      </p>
      <Composer speaker={speaker} onSend={onSend} />
    </section>
  );
}

function unansweredIn({ from, text }: Message, messages: Message[]) {
  const offered = (from === ASSISTANT.name && text.match(OFFERED)) || [];
  return messages.some((it) => offered.some((command) => command === it.text)) ? [] : offered;
}

function nodesOf(pieces: Piece[]): ComponentChildren {
  return pieces.map((it) => (typeof it === "string" ? it : h(it.tag, null, nodesOf(it.pieces))));
}

interface BubbleProps {
  message: Message;
  isOwn: boolean;
  isNamed: boolean;
}

function Bubble({ message: { from, text, quote, at }, isOwn, isNamed }: BubbleProps) {
  return (
    <div class={isOwn ? "bubble own" : "bubble"}>
      <b class={isNamed && !isOwn ? "name" : "unseen"}>{from}</b>
      {quote && <span class="quote clip">{quote}</span>}
      <div class="words" dir="auto">
        {nodesOf(readMarkup(text))}
      </div>
      <time>{new Date(at).toLocaleTimeString([], { timeStyle: "short" })}</time>
    </div>
  );
}

function Composer({ speaker, onSend }: Pick<Props, "speaker" | "onSend">) {
  const [text, setText] = useState("");
  async function submit() {
    if (!text.trim()) return;
    setText("");
    if (!(await onSend(text))) setText((since) => since || text);
  }
  return (
    <form
      class="composer"
      onSubmit={(event) => {
        event.preventDefault();
        void submit();
      }}
    >
      <input
        aria-label="Message"
        placeholder={`Message as ${speaker}`}
        autoComplete="off"
        maxLength={MAX_TEXT_LENGTH}
        value={text}
        onInput={(event) => setText(event.currentTarget.value)}
      />
      <button aria-label="Send">
        <ArrowUp />
      </button>
    </form>
  );
}
