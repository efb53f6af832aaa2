import { randomUUID } from "node:crypto";
import { clearLine, createInterface, cursorTo } from "node:readline";
import { Api, patiently } from "../api.ts";
import { hasTerminal, messageOf, say } from "../terminal/output.ts";

interface Replies {
  items: { text: string }[];
  cursor: number;
  /** True while a message still awaits its reply. */
  busy: boolean;
}

class Conversation {
  #cursor?: number;

  constructor(
    private readonly api: Api,
    public show: (text: string) => void,
  ) {}

  async send(text: string): Promise<void> {
    const message = { id: randomUUID(), text };
    await patiently(() => this.api.post("/api/chat/messages", message));
  }

  /** Shows new replies; the first call shows those that no terminal has shown yet. */
  async receive(waitSeconds: number, signal?: AbortSignal): Promise<Replies> {
    const query = this.#cursor === undefined ? "" : `?after=${this.#cursor}&wait=${waitSeconds}`;
    const replies = await this.api.get<Replies>(`/api/chat/messages${query}`, signal);
    this.#cursor = replies.cursor;
    for (const { text } of replies.items) this.show(text);
    return replies;
  }

  async receiveUntilAnswered(): Promise<void> {
    let replies = await this.receive(0);
    while (replies.busy || replies.items.length > 0)
      replies = await this.receive(replies.busy ? 1 : 0);
  }
}

export async function chat(words: string[]): Promise<void> {
  const conversation = new Conversation(Api.ofRunningInstallation(), say);
  await conversation.receive(0);
  if (words.length === 0 && hasTerminal()) return converse(conversation);

  // One at a time, since a message that overtook a reply would be answered together with the last.
  const lines = words.length > 0 ? [words.join(" ")] : createInterface({ input: process.stdin });
  for await (const line of lines) {
    if (!line.trim()) continue;
    await conversation.send(line);
    await conversation.receiveUntilAnswered();
  }
}

/** Takes typing and shows replies at once, so that /stop and reminders work mid-conversation. */
async function converse(conversation: Conversation): Promise<void> {
  say("Type a message, or /help. Ctrl+D leaves.");
  const reader = createInterface({ input: process.stdin, output: process.stdout });
  const left = new AbortController();
  reader.once("close", () => left.abort());
  const prompt = (): unknown => left.signal.aborted || reader.prompt(true);
  conversation.show = (text) => {
    clearLine(process.stdout, 0);
    cursorTo(process.stdout, 0);
    say(`${text}\n`);
    prompt();
  };

  const type = async (): Promise<void> => {
    prompt();
    for await (const line of reader) {
      prompt();
      if (!line.trim()) continue;
      await conversation
        .send(line)
        .catch((error) => conversation.show(`Not sent: ${messageOf(error)}`));
    }
  };
  const listen = async (): Promise<void> => {
    try {
      for (;;) await conversation.receive(25, left.signal);
    } catch (error) {
      if (!left.signal.aborted) throw error;
    } finally {
      reader.close();
    }
  };
  await Promise.all([type(), listen()]);
}
