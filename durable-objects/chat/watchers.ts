import type { Route } from "../../core/channel.ts";
import { faultOf, log } from "../../core/log.ts";
import { scrubSecrets } from "../../core/reply/scrub.ts";
import { throttled } from "../../core/time/throttle.ts";
import { PROMISE_MARK } from "../../core/turn/promises.ts";
import type { Store } from "../../features/store.ts";
import type { WorkspaceStub } from "../stubs.ts";

const SIGNAL_EVERY_MS = 50;

/** Keeps open dashboards up to date with a chat. While none is open, it costs nothing. */
export class Watchers {
  isWatched = false;

  constructor(
    store: Store,
    private readonly chat: string,
    private readonly workspace: () => WorkspaceStub,
  ) {
    const signal = throttled(SIGNAL_EVERY_MS, () => {
      workspace()
        .live.chatChanged(chat)
        .then((isWatched) => (this.isWatched = isWatched), noteFailure);
    });
    store.onWrite = () => this.isWatched && signal();
  }

  /** Shows one person the reply as it is written. Call `end` however the turn ends. */
  draftFor(
    person: string,
    { secrets }: Route,
  ): { show: (textSoFar: () => string) => void; end(): void } {
    let read: (() => string) | undefined;
    const send = (text: string): void => {
      if (this.isWatched) this.workspace().live.draft(this.chat, person, text).catch(noteFailure);
    };
    const sendLatest = throttled(SIGNAL_EVERY_MS, () => {
      // The runtime's mark is a tag, so one that is still being written is held back too.
      const text = read?.()
        .replaceAll(PROMISE_MARK, "")
        .replace(/<\w*\/?$/, "");
      if (text !== undefined) send(scrubSecrets(text, secrets));
    });
    return {
      show(textSoFar) {
        read = textSoFar;
        sendLatest();
      },
      end() {
        if (read) send("");
        read = undefined;
      },
    };
  }
}

function noteFailure(error: unknown): void {
  log("warn", "live.failed", faultOf(error));
}
