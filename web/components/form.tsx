import type { ComponentChildren, VNode } from "preact";
import { useRef } from "preact/hooks";
import { useChange } from "../api/queries.ts";
import { Button, type Look } from "./button.tsx";
import { Notice } from "./states.tsx";
import { toast } from "./toast.tsx";

/** What a form holds, by the names of its fields. A missing field is empty. */
export type Values = (name: string) => string;

interface Props<Output> {
  submit: string;
  kind?: Look["kind"];
  run: (value: Values) => Promise<Output>;
  done?: string;
  onDone?: (output: Output) => void;
  onCancel?: () => void;
  /** Empties the fields once it has worked. */
  resets?: boolean;
  /** Further buttons. */
  aside?: ComponentChildren;
  children?: ComponentChildren;
}

/** Its fields hold their own text, so a live update never disturbs someone who is typing. */
export function Form<Output>(props: Props<Output>): VNode {
  const { submit, kind = "primary", run, done, onDone, onCancel, resets, aside, children } = props;
  const element = useRef<HTMLFormElement>(null);
  const change = useChange(run, (output) => {
    if (done) toast(done);
    if (resets) element.current?.reset();
    onDone?.(output);
  });
  return (
    <form
      class="form"
      ref={element}
      onSubmit={(event) => {
        event.preventDefault();
        event.stopPropagation();
        const data = new FormData(event.currentTarget);
        if (!change.isPending) change.mutate((name) => (data.get(name) as string | null) ?? "");
      }}
    >
      {children}
      {change.error && (
        <Notice tone="bad" isAlert>
          {change.error.message}
        </Notice>
      )}
      <div class="form-buttons">
        {aside}
        {onCancel && <Button onClick={onCancel}>Cancel</Button>}
        <Button kind={kind} isSubmit isBusy={change.isPending}>
          {submit}
        </Button>
      </div>
    </form>
  );
}
