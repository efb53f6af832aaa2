import { Check } from "lucide-preact";
import type { ComponentChildren, VNode } from "preact";
import { useEffect } from "preact/hooks";

interface Props {
  title: string;
  about?: ComponentChildren;
  actions?: ComponentChildren;
  children?: ComponentChildren;
}

export function useTitle(title: string): void {
  useEffect(() => void (document.title = `${title} · Errand`), [title]);
}

export function Logo(): VNode {
  return (
    <span class="logo">
      <Check strokeWidth={3.2} />
    </span>
  );
}

export function PageFrame({ title, about, actions, children }: Props): VNode {
  useTitle(title);
  return (
    <div class="page">
      <div class="heading">
        <h1>{title}</h1>
        {about && <p>{about}</p>}
        {actions && <div class="buttons">{actions}</div>}
      </div>
      {children}
    </div>
  );
}

/** A titled card. */
export function Section({ title, about, actions, children }: Props): VNode {
  return (
    <section aria-label={title}>
      <div class="heading">
        <h2>{title}</h2>
        {about && <p>{about}</p>}
        {actions && <div class="buttons">{actions}</div>}
      </div>
      <div class="card">{children}</div>
    </section>
  );
}

/** A page with one thing to do, outside the navigation. */
export function Doorway(props: Props & { above?: VNode; isWide?: boolean }): VNode {
  const { title, about, above, actions, isWide, children } = props;
  useTitle(title);
  return (
    <main class={isWide ? "doorway wide" : "doorway"}>
      <Logo />
      {above}
      <div>
        <h1>{title}</h1>
        {about && <p class="muted">{about}</p>}
      </div>
      <div class="card padded">{children}</div>
      {actions && <div class="doorway-foot">{actions}</div>}
    </main>
  );
}
