import * as fc from "fast-check";
import { expect, test } from "vitest";
import { ROLES } from "./actor.ts";
import { accessOf, admit, MODES, POLICIES, REASONS, type Situation } from "./admission.ts";

const situations: fc.Arbitrary<Situation> = fc.record({
  rules: fc.record({
    mode: fc.constantFrom(...MODES),
    dmPolicy: fc.constantFrom(...POLICIES),
    groupPolicy: fc.constantFrom(...POLICIES),
    requireMention: fc.boolean(),
    allowsEveryone: fc.boolean(),
    groupGuests: fc.boolean(),
  }),
  audience: fc.constantFrom("person", "group"),
  isSelfChat: fc.constant(false),
  isAllowedGroup: fc.boolean(),
  standing: fc.constantFrom(...ROLES, "stranger", "blocked"),
});

async function always(check: (situation: Situation, isAddressed: boolean) => void) {
  await fc.assert(fc.property(situations, fc.boolean(), check), { seed: 2, numRuns: 1000 });
}

test("a blocked sender is dropped whatever the policy", () =>
  always((situation, isAddressed) => {
    expect(admit({ ...situation, standing: "blocked" }, isAddressed).action).toBe("drop");
  }));

test("self-chat mode hears the owner's own chat, and no other", () =>
  always((situation, isAddressed) => {
    const rules = { ...situation.rules, mode: "self-chat" } as const;
    expect(admit({ ...situation, rules }, isAddressed).action).toBe("drop");
    const own = { ...situation, rules, audience: "person", standing: "owner" } as const;
    expect(admit({ ...own, isSelfChat: true }, isAddressed).action).toBe("answer");
  }));

test("a disabled policy, or a group that is not listed, admits not even the owner", () =>
  always((situation, isAddressed) => {
    const rules = { ...situation.rules, dmPolicy: "disabled", groupPolicy: "disabled" } as const;
    expect(admit({ ...situation, rules }, isAddressed).action).toBe("drop");
    const listed = { ...situation.rules, groupPolicy: "allowlist" } as const;
    const unlisted = {
      ...situation,
      rules: listed,
      audience: "group",
      isAllowedGroup: false,
    } as const;
    expect(admit(unlisted, isAddressed).action).toBe("drop");
  }));

test("a stranger is answered only where something was opened, and only as a guest", () =>
  always((situation, isAddressed) => {
    const stranger = { ...situation, standing: "stranger" } as const;
    expect(accessOf(stranger)).toEqual(
      expect.toBeOneOf([{ role: "guest" }, { refusal: expect.any(String) }]),
    );
    const shut = {
      dmPolicy: "allowlist",
      groupPolicy: "allowlist",
      allowsEveryone: false,
      groupGuests: false,
    } as const;
    const rules = { ...situation.rules, ...shut };
    expect(admit({ ...stranger, rules }, isAddressed).action).not.toBe("answer");
  }));

test("group settings never change a private chat's verdict, nor the reverse", () =>
  always((situation, isAddressed) => {
    const others =
      situation.audience === "person"
        ? ({ groupPolicy: "open", groupGuests: true, requireMention: true } as const)
        : ({ dmPolicy: "open" } as const);
    const changed = { ...situation, rules: { ...situation.rules, ...others } };
    expect(admit(changed, isAddressed)).toEqual(admit(situation, isAddressed));
  }));

test("someone with a role keeps exactly that role, and is heard wherever a stranger is", () =>
  always((situation) => {
    fc.pre(situation.standing !== "stranger" && situation.standing !== "blocked");
    const access = accessOf(situation);
    if ("role" in access) expect(access.role).toBe(situation.standing);
    else expect(accessOf({ ...situation, standing: "stranger" })).toEqual(access);
  }));

test("an answer needs access, and in a group a mention where that is required", () =>
  always((situation, isAddressed) => {
    const { action, reason } = admit(situation, isAddressed);
    const isUncalled =
      situation.audience === "group" && situation.rules.requireMention && !isAddressed;
    expect(action === "answer").toBe("role" in accessOf(situation) && !isUncalled);
    if (action === "keep") expect(situation.audience).toBe("group");
    expect(REASONS).toHaveProperty(reason);
  }));
