/** What stands in for content: while it loads, when there is none, and when it fails. */
import {
  CircleAlert,
  CircleCheck,
  Info,
  LoaderCircle,
  type LucideIcon,
  TriangleAlert,
} from "lucide-preact";
import type { ComponentChildren, VNode } from "preact";
import type { Loading } from "../api/queries.ts";
import { Button } from "./button.tsx";

export type Tone = "good" | "warn" | "bad" | "neutral";

const ICONS = { good: CircleCheck, warn: TriangleAlert, bad: CircleAlert, neutral: Info };

interface NoticeProps {
  tone?: Tone;
  isAlert?: boolean;
  action?: ComponentChildren;
  children: ComponentChildren;
}

export function Notice({ tone = "neutral", isAlert, action, children }: NoticeProps): VNode {
  const Icon = ICONS[tone];
  return (
    <div class={`notice ${tone}`} role={isAlert ? "alert" : undefined}>
      <Icon />
      <div class="notice-text">{children}</div>
      {action}
    </div>
  );
}

export function Failure({ error, retry }: { error: Error; retry: () => unknown }): VNode {
  return (
    <Notice tone="bad" isAlert action={<Button onClick={() => retry()}>Try again</Button>}>
      {error.message}
    </Notice>
  );
}

export function Waiting({ children }: { children: ComponentChildren }): VNode {
  return (
    <p class="waiting" role="status">
      <LoaderCircle class="spin" />
      {children}
    </p>
  );
}

interface EmptyProps {
  icon: LucideIcon;
  title: string;
  action?: ComponentChildren;
  children?: ComponentChildren;
}

export function Empty({ icon: Icon, title, action, children }: EmptyProps): VNode {
  return (
    <div class="empty">
      <span class="tile">
        <Icon />
      </span>
      <strong>{title}</strong>
      {children && <p>{children}</p>}
      {action}
    </div>
  );
}

interface LoadedProps<Data> {
  query: Loading<Data>;
  children: (data: Data) => ComponentChildren;
}

export function Loaded<Data>({ query, children }: LoadedProps<Data>): VNode {
  if (query.data !== undefined) return <>{children(query.data)}</>;
  if (query.error) return <Failure error={query.error} retry={query.refetch} />;
  return (
    <div class="skeleton" role="status" aria-label="Loading">
      <span />
      <span />
      <span />
    </div>
  );
}
