import { expect, test } from "vitest";
import { HOUR, MINUTE, SECOND, sleep } from "../core/time/wait.ts";
import { World } from "../test/workerd/world.ts";
import { Scheduler } from "./scheduler.ts";

/** A scheduler whose alarm the test runs, on the world's clock. */
async function schedule() {
  const world = await World.open();
  const storage = {
    at: undefined as number | undefined,
    setAlarm: (at: number) => void (storage.at = at),
    deleteAlarm: () => void (storage.at = undefined),
  };
  const scheduler = new Scheduler(storage as never);
  const add = (name: string, times: number[], work = async () => {}) => {
    const done: number[] = [];
    const pass = async () => {
      await work();
      times.shift();
      done.push(Date.now());
    };
    scheduler.add({ [name]: { due: () => times[0], work: pass } });
    scheduler.wake();
    return done;
  };
  const runAlarms = async (until: number) => {
    while (storage.at !== undefined && storage.at <= until) {
      await world.advance(storage.at - Date.now());
      storage.at = undefined;
      await Promise.all([scheduler.alarm(), world.idle()]);
    }
  };
  return { world, storage, scheduler, add, runAlarms, start: Date.now() };
}

test("work is done at its time, and the alarm is cleared when none is left", async () => {
  const { storage, add, runAlarms, start } = await schedule();
  const done = add("later", [start + MINUTE, start + HOUR]);
  await runAlarms(Infinity);
  expect(done).toEqual([start + MINUTE, start + HOUR]);
  expect(storage.at).toBeUndefined();
});

test("work that falls due during a long pass does not wait for it", async () => {
  const { world, scheduler, add, start } = await schedule();
  const slow = add("slow", [0], () => sleep(5 * MINUTE));
  const quick = add("quick", [start + MINUTE]);
  await world.idle();
  await Promise.all([scheduler.alarm(), world.advance(HOUR)]);
  expect([quick, slow]).toEqual([[start + MINUTE], [start + 5 * MINUTE]]);
});

test("an alarm is pending while work runs, and no alarm outstays Cloudflare's 15 minutes", async () => {
  const { world, storage, scheduler, add, start } = await schedule();
  add("endless", [0], () => sleep(HOUR));
  expect(storage.at).toBeLessThanOrEqual(start + 5 * SECOND);
  storage.at = undefined;
  const ended = scheduler.alarm().then(() => Date.now());
  await world.idle();
  await world.advance(20 * MINUTE);
  expect((await ended) - start).toBeLessThan(15 * MINUTE);
  expect(storage.at).toBeDefined();
});

test("failing work is retried ever more slowly, and holds up no other", async () => {
  const { world, add, runAlarms, start } = await schedule();
  let attempts = 0;
  const mended = add("failing", [0], async () => {
    attempts++;
    if (Date.now() < start + HOUR) throw new Error("Not yet");
  });
  const other = add("other", [start + MINUTE]);
  await world.idle();
  await runAlarms(start + 2 * HOUR);
  expect(other).toEqual([start + MINUTE]);
  expect(mended[0]).toBeLessThanOrEqual(start + HOUR + 5 * MINUTE);
  expect(attempts).toBeLessThan(60);
});

test("a backlog is spread over several alarms, and all of it is done", async () => {
  const { world, add, runAlarms } = await schedule();
  const done = add("backlog", Array(200).fill(0));
  await world.idle();
  expect(done.length).toBeLessThan(50);
  await runAlarms(Infinity);
  expect(done).toHaveLength(200);
});
