import { type Selectable, sql } from 'kysely';
import type { Database } from '../../platform/db/database.ts';
import type { Condition, Write } from '../../platform/db/rows.ts';
import type { StockTable } from '../../platform/db/tables.ts';
import type { Tx } from '../../platform/db/transaction.ts';
import { Problem } from '../../platform/http/problem.ts';
import { identifier } from '../../platform/http/route.ts';
import { recordEntries } from '../../platform/journal/journal.ts';

export const skuField = identifier(100);

export type Stock = Selectable<StockTable>;

export interface Line {
  sku: string;
  quantity: number;
}

export function findStock(db: Database, sku: string): Promise<Stock | undefined> {
  return db.selectFrom('stock').selectAll().where('sku', '=', sku).executeTakeFirst();
}

/** Reservations stand, even above the new count: their customers may already have been charged. */
export async function putStock(tx: Tx, sku: string, onHand: number): Promise<Stock> {
  await recordEntries(tx, [{ kind: 'stock', subject: sku, data: { onHand } }]);
  return tx.db
    .insertInto('stock')
    .values({ sku, onHand, reserved: 0 })
    .onConflict((conflict) => conflict.column('sku').doUpdateSet({ onHand }))
    .returningAll()
    .executeTakeFirstOrThrow();
}

export function availableOf({ onHand, reserved }: Stock): number {
  return Math.max(0, onHand - reserved);
}

/** The lines that a payment reserves, which are those of the SKUs that are tracked. It gets all of them or a refusal. */
export function toReserve(lines: readonly Line[], tracked: readonly Stock[]): Line[] | null {
  const wanted = tracked.map((row) => ({
    sku: row.sku,
    wanted: quantityOf(lines, row.sku),
    available: availableOf(row),
  }));
  const items = wanted.filter((line) => line.wanted > line.available);
  if (items.length > 0)
    throw new Problem(409, 'out-of-stock', `Too little stock of ${items.map(({ sku }) => sku).join(', ')}.`, {
      items,
    });
  return wanted.length > 0 ? wanted.map(({ sku, wanted: quantity }) => ({ sku, quantity })) : null;
}

/** What one payment adds to a SKU's reservations, which may be negative, and what it takes from the count. */
export interface StockMove {
  paymentId: string;
  sku: string;
  added: number;
  taken: number;
}

/**
 * The condition may name a move's `"paymentId"`. Reserving more than is on hand breaks the table's check, so the whole
 * statement fails: see `isOversold`.
 */
export function movingOf(moves: readonly StockMove[], onlyIf: Condition): Write {
  if (moves.length === 0) return undefined;
  // The rows are locked first, in the order of their SKUs.
  return sql`
    with moved as (
      select sku, sum(added) as added, sum(taken) as taken
      from json_to_recordset(${JSON.stringify(moves)}) as move ("paymentId" text, sku text, added integer, taken integer)
      where ${onlyIf} group by sku)
    update stock set on_hand = greatest(0, on_hand - taken),
      reserved = case when added > 0 and reserved + added > on_hand then -1 else reserved + added end
    from moved where stock.sku = moved.sku
      and stock.sku = any(array(select sku from stock where sku = any(array(select sku from moved)) order by sku for update))`;
}

export function isOversold(error: unknown): boolean {
  return (error as { constraint?: string }).constraint === 'stock_reserved_check';
}

function quantityOf(lines: readonly Line[], sku: string): number {
  return lines.reduce((sum, line) => sum + (line.sku === sku ? line.quantity : 0), 0);
}
