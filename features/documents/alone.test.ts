import { expect, onTestFinished, test, vi } from "vitest";
import { alone } from "./alone.ts";

test("jobs run one at a time, past one that fails and one that never ends", async () => {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  const events: string[] = [];
  const job = async () => {
    events.push("start");
    await new Promise((resolve) => setTimeout(resolve, 1000));
    events.push("end");
  };
  await expect(alone(() => Promise.reject(new Error("No")))).rejects.toThrow("No");
  void alone(() => new Promise(() => {}));
  const jobs = Promise.all([alone(job), alone(job)]);
  await vi.advanceTimersByTimeAsync(29_000);
  expect(events).toEqual([]);
  await vi.advanceTimersByTimeAsync(4000);
  await jobs;
  expect(events).toEqual(["start", "end", "start", "end"]);
});
