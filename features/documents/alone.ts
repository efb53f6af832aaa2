const POLL_MS = 50;
/** 30 s. A job whose object was reset never finishes, and must not hold up the rest for ever. */
const PATIENCE = 600;

let running: symbol | undefined;

/**
 * Runs one job at a time in this isolate, whose memory several chats may share. It polls, since a
 * promise of another object's would never settle if that object were reset.
 */
export async function alone<Result>(job: () => Promise<Result>): Promise<Result> {
  while (running) {
    const awaited = running;
    for (let polls = 0; running === awaited && polls < PATIENCE; polls++) {
      await new Promise((resolve) => setTimeout(resolve, POLL_MS));
    }
    if (running === awaited) running = undefined;
  }
  const mine = Symbol();
  running = mine;
  try {
    return await job();
  } finally {
    if (running === mine) running = undefined;
  }
}
