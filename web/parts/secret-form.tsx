import type { ComponentChildren, VNode } from "preact";
import { useState } from "preact/hooks";
import { Button, Copyable } from "../components/button.tsx";
import { Form, type Values } from "../components/form.tsx";

interface Props {
  submit: string;
  run: (value: Values) => Promise<string>;
  label: string;
  advice: string;
  close: () => void;
  children: ComponentChildren;
}

/** A form whose result, a link or a token, is shown this once. */
export function SecretForm({ submit, run, label, advice, close, children }: Props): VNode {
  const [secret, setSecret] = useState<string>();
  if (!secret) {
    return (
      <Form {...{ submit, run }} onDone={setSecret} onCancel={close}>
        {children}
      </Form>
    );
  }
  return (
    <div class="form">
      <p class="muted" role="status">
        {advice}
      </p>
      <Copyable label={label} value={secret} />
      <div class="form-buttons">
        <Button kind="primary" onClick={close}>
          Done
        </Button>
      </div>
    </div>
  );
}
