import { type Selectable, sql } from 'kysely';
import type { Database } from '../../platform/db/database.ts';
import { type Condition, updateOf, type Write, writeTogether } from '../../platform/db/rows.ts';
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

/** Reserves all of the lines or none, and gives those that were reserved: a SKU never put is not tracked. */
export async function reserve(tx: Tx, lines: readonly Line[]): Promise<Line[]> {
  const rows = await lockStock(tx, lines);
  const short = rows.filter((row) => quantityOf(lines, row.sku) > availableOf(row));
  if (short.length > 0) {
    const items = short.map((row) => ({
      sku: row.sku,
      wanted: quantityOf(lines, row.sku),
      available: availableOf(row),
    }));
    throw new Problem(409, 'out-of-stock', `Too little stock of ${short.map(({ sku }) => sku).join(', ')}.`, {
      items,
    });
  }
  const reserved = rows.map(
    (row) => [row, { ...row, reserved: row.reserved + quantityOf(lines, row.sku) }] as const,
  );
  await writeTogether(tx.db, [updateOf('stock', 'sku', reserved)]);
  return rows.map(({ sku }) => ({ sku, quantity: quantityOf(lines, sku) }));
}

/** Ends reservations: what is taken also leaves the count. The condition may name a line's `"paymentId"`. */
export function endingOf(
  lines: readonly (Line & { paymentId: string; isTaken: boolean })[],
  onlyIf: Condition,
): Write {
  if (lines.length === 0) return undefined;
  const ended = sql`
    select sku, sum(quantity) as quantity, sum(quantity * "isTaken"::integer) as taken
    from json_to_recordset(${JSON.stringify(lines)}) as line (sku text, quantity integer, "paymentId" text, "isTaken" boolean)
    where ${onlyIf} group by sku`;
  // The rows are locked first, in the order of their SKUs, as `reserve` locks them.
  return sql`
    with ended as (${ended})
    update stock set on_hand = greatest(0, on_hand - taken), reserved = reserved - quantity from ended
    where stock.sku = ended.sku
      and stock.sku = any(array(select sku from stock where sku in (select sku from ended) order by sku for update))`;
}

async function lockStock(tx: Tx, lines: readonly Line[]): Promise<Stock[]> {
  if (lines.length === 0) return [];
  const skus = [...new Set(lines.map(({ sku }) => sku))];
  return tx.db
    .selectFrom('stock')
    .selectAll()
    .where((eb) => eb('sku', '=', eb.fn.any(eb.val(skus))))
    .orderBy('sku')
    .forUpdate()
    .execute();
}

function quantityOf(lines: readonly Line[], sku: string): number {
  return lines.reduce((sum, line) => sum + (line.sku === sku ? line.quantity : 0), 0);
}
