import * as z from "zod";

/** One page of a list. Pass `next` back as `cursor` for the following one. */
export interface Page<Item> {
  items: Item[];
  next: string | null;
}

export const PageQuery = z.strictObject({
  cursor: z.coerce.number().int().positive().optional(),
  limit: z.coerce.number().int().min(1).max(200).default(50),
});
export type PageQuery = z.infer<typeof PageQuery>;

/** Makes a page of rows that were read newest first, with a limit one above the page's. */
export function pageOf<Item extends { seq: number }>(rows: Item[], limit: number): Page<Item> {
  const items = rows.slice(0, limit);
  return { items, next: rows.length > limit ? String(items.at(-1)?.seq) : null };
}

export function wholeList<Item>(items: Item[]): Page<Item> {
  return { items, next: null };
}
