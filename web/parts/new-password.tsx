import type { VNode } from "preact";
import { Field } from "../components/fields.tsx";

export function NewPassword({ label }: { label: string }): VNode {
  return (
    <Field
      label={label}
      name="password"
      type="password"
      autoComplete="new-password"
      minLength={8}
      hint="At least 8 characters. A few random words work well."
    />
  );
}
