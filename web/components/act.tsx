/** Controls that change something at once, and say so if that fails. */
import type { VNode } from "preact";
import { useChange } from "../api/queries.ts";
import { Button, type Look } from "./button.tsx";
import { Dialog, DialogButton } from "./dialog.tsx";
import { Form } from "./form.tsx";
import { toast } from "./toast.tsx";

/** What is asked before something that is hard to undo. */
export interface Question {
  title: string;
  consequence: string;
  verb: string;
}

interface Act {
  run: () => Promise<unknown>;
  /** Said once it has worked. */
  done?: string;
}

export function useAct<Input = void>(
  run: (input: Input) => Promise<unknown>,
  done?: string,
): { act: (input: Input) => void; isBusy: boolean; input: Input | undefined } {
  const change = useChange(
    (input: Input) =>
      run(input).catch((error: Error) => {
        toast(error.message, "bad");
        throw error;
      }),
    () => done && toast(done),
  );
  const isBusy = change.isPending;
  return { act: change.mutate, isBusy, input: isBusy ? change.variables : undefined };
}

export function ActButton({ run, done, ...look }: Act & Look & { isDisabled?: boolean }): VNode {
  const { act, isBusy } = useAct(run, done);
  return <Button {...look} isBusy={isBusy} onClick={() => act()} />;
}

export function ConfirmButton({ run, done, ask, ...look }: Act & Look & { ask: Question }): VNode {
  return (
    <DialogButton
      {...look}
      title={ask.title}
      content={(close) => <Confirmation {...{ run, done, ask, close }} />}
    />
  );
}

type Confirming = Act & { ask: Question; close: () => void };

export function ConfirmDialog(props: Confirming): VNode {
  return (
    <Dialog title={props.ask.title} onClose={props.close}>
      <Confirmation {...props} />
    </Dialog>
  );
}

function Confirmation({ run, done, ask, close }: Confirming): VNode {
  return (
    <Form submit={ask.verb} kind="danger" run={run} done={done} onDone={close} onCancel={close}>
      <p class="muted">{ask.consequence}</p>
    </Form>
  );
}
