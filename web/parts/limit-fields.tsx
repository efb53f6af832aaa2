import type { VNode } from "preact";
import type { Limit } from "../api/types.ts";
import { Field } from "../components/fields.tsx";
import type { Values } from "../components/form.tsx";

interface Props {
  title: string;
  name: string;
  limit: Limit | undefined;
  /** What an empty field means. */
  placeholder?: string;
}

export function LimitFields({ title, name, limit, placeholder = "No limit" }: Props): VNode {
  const amount = { type: "number", min: 0, isOptional: true, placeholder } as const;
  return (
    <fieldset>
      <legend>{title}</legend>
      <div class="pair">
        <Field
          label="Dollars"
          name={`${name}-dollars`}
          initial={limit?.dollars}
          step="any"
          {...amount}
        />
        <Field label="Tokens" name={`${name}-tokens`} initial={limit?.tokens} {...amount} />
      </div>
    </fieldset>
  );
}

export function limitIn(value: Values, name: string): Limit {
  const amount = (typed: string): number | null => (typed === "" ? null : Number(typed));
  return { dollars: amount(value(`${name}-dollars`)), tokens: amount(value(`${name}-tokens`)) };
}
