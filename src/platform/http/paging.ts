import { type SelectQueryBuilder, sql } from 'kysely';
import { z } from 'zod';
import type { Tables } from '../db/tables.ts';
import { storable, withoutStraySpace } from '../text.ts';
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

export type Rows<Item> = Omit<Page<Item>, 'total'>;

/** Reads one page, newest first, by a column that only grows. */
export async function readPage<Row>(
  query: SelectQueryBuilder<Tables, never, Row>,
  key: keyof Row & string,
  { limit, cursor }: PageQuery,
): Promise<Rows<Row>> {
  const rows = await (cursor ? query.where(sql.ref(key), '<', cursor) : query)
    .orderBy(sql.ref(key), 'desc')
    .limit(limit + 1)
    .execute();
  const items = rows.slice(0, limit) as Row[];
  return { items, next: rows.length > limit ? String(items.at(-1)?.[key]) : null };
}

/** Words to search for. */
export const searchText = z.string().overwrite(storable).overwrite(withoutStraySpace).max(100).optional();
