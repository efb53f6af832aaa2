import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { request } from "../api/client.ts";
import { isOwner, useMe } from "../api/me.ts";
import { useGet } from "../api/queries.ts";
import type { Budgets, Person, Standing } from "../api/types.ts";
import { Choices } from "../components/fields.tsx";
import { Form, type Values } from "../components/form.tsx";
import { Loaded } from "../components/states.tsx";
import { LimitFields, limitIn } from "./limit-fields.tsx";

const ROLES: { value: Standing; title: string; text: string }[] = [
  { value: "admin", title: "Admin", text: "Manages people, connections and models." },
  { value: "member", title: "Member", text: "Has a private chat that nobody else can read." },
  { value: "guest", title: "Guest", text: "Can ask. Admins can read the chat." },
  {
    value: "stranger",
    title: "Not allowed",
    text: "Is heard only where a policy is open to anyone.",
  },
  { value: "blocked", title: "Blocked", text: "Is never heard, anywhere." },
];

export function PersonSettings({ person, close }: { person: Person; close: () => void }): VNode {
  const [role, setRole] = useState(person.role);
  const me = useMe();
  const roles = ROLES.filter(
    ({ value }) => value !== "admin" || isOwner(me) || person.role === value,
  );

  const save = async (value: Values, budgets: Budgets): Promise<void> => {
    if (role !== person.role) await request("PATCH", `/api/people/${person.id}`, { role });
    const { dollars, tokens } = limitIn(value, "own");
    const before = budgets.people[person.id];
    if (dollars === (before?.dollars ?? null) && tokens === (before?.tokens ?? null)) return;
    const usual = budgets.person;
    const limit =
      (dollars ?? tokens) === null
        ? null
        : { dollars: dollars ?? usual.dollars, tokens: tokens ?? usual.tokens };
    await request("PATCH", "/api/budgets", { people: { [person.id]: limit } });
  };
  return (
    <Loaded query={useGet<Budgets>("/api/budgets")}>
      {(budgets) => (
        <Form
          submit="Save"
          done="Saved"
          onDone={close}
          onCancel={close}
          run={(value) => save(value, budgets)}
        >
          <Choices label="Role" choices={roles} value={role} onChange={setRole} />
          <LimitFields
            title="Their own daily budget"
            name="own"
            limit={budgets.people[person.id]}
            placeholder="As for everyone"
          />
        </Form>
      )}
    </Loaded>
  );
}
