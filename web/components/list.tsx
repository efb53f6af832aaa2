import type { ComponentChildren, VNode } from "preact";
import type { Listing } from "../api/queries.ts";
import { Button } from "./button.tsx";
import { Loaded } from "./states.tsx";

interface Props<Item> {
  list: Listing<Item>;
  empty: ComponentChildren;
  children: (item: Item) => VNode;
}

export function List<Item>({ list, empty, children }: Props<Item>): VNode {
  return (
    <Loaded query={list}>
      {(items) => (
        <>
          {items.length === 0 ? empty : <ul class="rows">{items.map(children)}</ul>}
          <More list={list}>Show more</More>
        </>
      )}
    </Loaded>
  );
}

export function More(props: { list: Listing<unknown>; children: string }): VNode | null {
  const { more, isLoadingMore } = props.list;
  if (!more) return null;
  return (
    <div class="more">
      <Button kind="quiet" isBusy={isLoadingMore} onClick={more}>
        {props.children}
      </Button>
    </div>
  );
}

interface RowProps {
  lead?: ComponentChildren;
  title: ComponentChildren;
  detail?: ComponentChildren;
  /** Badges and buttons. */
  children?: ComponentChildren;
}

export function Row({ lead, title, detail, children }: RowProps): VNode {
  return (
    <li class="row">
      {lead}
      <div class="row-text">
        <div class="row-title">{title}</div>
        {detail && <small>{detail}</small>}
      </div>
      {children && <div class="row-end">{children}</div>}
    </li>
  );
}
