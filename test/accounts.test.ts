import { beforeAll, describe, expect, test } from "vitest";
import { Device, PASSWORD, tokenIn } from "./support/device.ts";
import { type Installation, startInstallation } from "./support/installation.ts";

const OWNER = "olga@example.com";

let errand: Installation;
let owner: Device;
beforeAll(async () => {
  errand = await startInstallation({ ownStores: true });
  return () => errand.remove();
});

describe("setting up", () => {
  test("the printed link makes the owner, once", async () => {
    const token = tokenIn(errand.output);
    owner = new Device(errand);
    expect(await owner.call("POST", "/api/setup/check", { token })).toEqual({
      purpose: "owner",
      workspace: "Errand",
    });
    const form = { token, email: " Olga@Example.COM ", name: "Olga", timezone: "Europe/Madrid" };
    const short = await owner.send("POST", "/api/setup", { ...form, password: "short" });
    expect(short.body.error.message).toMatch(/^password: .*8 characters/);

    const redeem = () => owner.send("POST", "/api/setup", { ...form, password: PASSWORD });
    const answers = await Promise.all([redeem(), redeem()]);
    expect(answers.map(({ status }) => status).toSorted()).toEqual([200, 410]);
    expect(await owner.call("GET", "/api/me")).toEqual({
      person: { id: "owner", name: "Olga", role: "owner", timezone: "Europe/Madrid" },
      email: OWNER,
      workspace: { id: "main", name: "Errand" },
      isInstallationOwner: true,
    });
  });
});

describe("sessions", () => {
  test("a revoked session fails on its next request, and its stream closes", async () => {
    const laptop = await Device.signIn(errand, OWNER.toUpperCase(), {
      "user-agent": "Mozilla/5.0 (X11; Linux x86_64; rv:140.0) Gecko/20100101 Firefox/140.0",
    });
    const [laptops, owners] = [await laptop.watch(), await owner.watch()];
    const { items } = await owner.call("GET", "/api/sessions");
    expect(items).toMatchObject([
      { device: "node", isCurrent: true },
      { device: "Firefox on Linux", isCurrent: false },
    ]);
    await owner.call("DELETE", `/api/sessions/${items[1].id}`);
    expect(await laptop.isSignedIn()).toBe(false);
    expect(await laptops.closed).toBe(4401);
    expect(await owners.answersPing()).toBe(true);
    await expect(laptop.watch()).rejects.toThrow("401");
  });
});
