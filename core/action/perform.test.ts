import { expect, test } from "vitest";
import * as z from "zod";
import { Refusal } from "../refusal.ts";
import { type CallRecord, perform } from "./perform.ts";

test("a repeat that is refused does not deny what the interrupted attempt may have done", async () => {
  const action = {
    name: "add_event",
    input: z.unknown(),
    allowed: () => true,
    effect: () => "contained",
    idempotent: true,
    run: () => Promise.reject(new Refusal("unavailable", "The calendar is down.")),
  };
  const request = { actor: {}, refresh: async () => ({}), signal: new AbortController().signal };
  const after = (record?: CallRecord) =>
    perform(action as never, () => ({}), request as never, { record, write() {} });
  expect(await after()).toMatchObject({ state: "refused", changes: false });
  expect(await after({ state: "started", changes: true })).toEqual({
    state: "unknown",
    changes: true,
  });
});
