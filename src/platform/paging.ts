import { z } from 'zod';
import { serial } from './route.ts';

export const pageQuery = z.object({
  limit: z.coerce.number().int().min(1).max(500).default(50),
  cursor: serial.optional().describe('The `next` of the page before'),
});

export type PageQuery = z.infer<typeof pageQuery>;

export interface Page<Item> {
  items: Item[];
  total: number;
  next: string | null;
}

export function pageOf<Item>(item: z.ZodType<Item>): z.ZodType<Page<Item>> {
  return z.object({ items: z.array(item), total: z.int(), next: z.string().nullable() });
}

/** `rows` are newest first, and one more than `limit` if another page follows. */
export function toPage<Row>(
  rows: Row[],
  total: number,
  limit: number,
  cursorOf: (row: Row) => number,
): Page<Row> {
  const items = rows.slice(0, limit);
  const last = items.at(-1);
  return { items, total, next: rows.length > limit && last ? String(cursorOf(last)) : null };
}
