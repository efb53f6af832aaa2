import { CircleAlert, CircleCheck } from "lucide-preact";
import type { VNode } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";

interface Toast {
  text: string;
  tone: "good" | "bad";
}

let show: ((toast: Toast) => void) | undefined;

export function toast(text: string, tone: Toast["tone"] = "good"): void {
  show?.({ text, tone });
}

export function Toasts(): VNode {
  const [current, setCurrent] = useState<Toast>();
  const element = useRef<HTMLParagraphElement>(null);
  show = setCurrent;
  useEffect(() => {
    if (!current) return undefined;
    // As a popover it lies above an open dialog.
    element.current?.hidePopover();
    element.current?.showPopover();
    const timer = setTimeout(() => setCurrent(undefined), current.tone === "bad" ? 9000 : 3500);
    return () => clearTimeout(timer);
  }, [current]);
  return (
    <div role="status">
      {current && (
        <p class={`toast ${current.tone}`} popover="manual" ref={element}>
          {current.tone === "good" ? <CircleCheck /> : <CircleAlert />}
          {current.text}
        </p>
      )}
    </div>
  );
}
