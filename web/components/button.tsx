import { Check, Copy, LoaderCircle, type LucideIcon } from "lucide-preact";
import type { ComponentChildren, VNode } from "preact";
import { useState } from "preact/hooks";
import { toast } from "./toast.tsx";

export interface Look {
  kind?: "primary" | "plain" | "quiet" | "danger";
  icon?: LucideIcon;
  /** Its name, where the words on it say too little or there are none. */
  label?: string;
  children?: ComponentChildren;
}

interface Props extends Look {
  isSubmit?: boolean;
  isBusy?: boolean;
  isDisabled?: boolean;
  onClick?: () => void;
}

function classOf({ kind = "plain", children }: Look): string {
  return `button ${kind}${children ? "" : " square"}`;
}

export function Button(props: Props): VNode {
  const { icon: Icon, label, isSubmit, isBusy, isDisabled, onClick, children } = props;
  return (
    <button
      type={isSubmit ? "submit" : "button"}
      class={classOf(props)}
      aria-label={label}
      title={children ? undefined : label}
      // A disabled button would lose the keyboard's focus.
      aria-disabled={isBusy}
      disabled={isDisabled}
      onClick={(event) => (isBusy ? event.preventDefault() : onClick?.())}
    >
      {isBusy ? <LoaderCircle class="spin" /> : Icon && <Icon />}
      {children}
    </button>
  );
}

export function LinkButton(props: Look & { href: string }): VNode {
  const { href, icon: Icon, label, children } = props;
  return (
    <a class={classOf(props)} href={href} aria-label={label}>
      {Icon && <Icon />}
      {children}
    </a>
  );
}

/** Something to take elsewhere, such as a link or a token. */
export function Copyable({ label, value }: { label: string; value: string }): VNode {
  const [isCopied, setCopied] = useState(false);
  const copy = async (): Promise<void> => {
    await navigator.clipboard.writeText(value);
    setCopied(true);
  };
  return (
    <div class="inline">
      <input
        class="mono"
        aria-label={label}
        value={value}
        readOnly
        onFocus={(event) => event.currentTarget.select()}
      />
      <Button
        icon={isCopied ? Check : Copy}
        onClick={() =>
          void copy().catch(() => toast("This browser cannot copy. Select it and copy.", "bad"))
        }
      >
        {isCopied ? "Copied" : "Copy"}
      </Button>
    </div>
  );
}
