import type { Database } from '../platform/database.ts';
import { Problem } from '../platform/problem.ts';
import { updateOf, writeTogether } from '../platform/rows.ts';
import type { StockTable } from '../platform/tables.ts';
import type { Tx } from '../platform/transaction.ts';

export interface Line {
  sku: string;
  quantity: number;
}

export function findStock(db: Database, sku: string): Promise<StockTable | undefined> {
  return db.selectFrom('stock').selectAll().where('sku', '=', sku).executeTakeFirst();
}

/** Reservations stand, even above the new count: their customers may already have been charged. */
export function putStock(db: Database, sku: string, onHand: number): Promise<StockTable> {
  return db
    .insertInto('stock')
    .values({ sku, onHand, reserved: 0 })
    .onConflict((conflict) => conflict.column('sku').doUpdateSet({ onHand }))
    .returningAll()
    .executeTakeFirstOrThrow();
}

export function availableOf({ onHand, reserved }: StockTable): number {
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
  await changeStock(tx, rows, (row) => ({ ...row, reserved: row.reserved + quantityOf(lines, row.sku) }));
  return rows.map(({ sku }) => ({ sku, quantity: quantityOf(lines, sku) }));
}

/** Ends reservations: what is taken also leaves the count. */
export async function endReservations(
  tx: Tx,
  taken: readonly Line[],
  released: readonly Line[],
): Promise<void> {
  const ended = [...taken, ...released];
  await changeStock(tx, await lockStock(tx, ended), ({ sku, onHand, reserved }) => ({
    sku,
    onHand: Math.max(0, onHand - quantityOf(taken, sku)),
    reserved: reserved - quantityOf(ended, sku),
  }));
}

function changeStock(tx: Tx, locked: StockTable[], rule: (row: StockTable) => StockTable): Promise<void> {
  const rows = locked.map((row) => [row, rule(row)] as const);
  return writeTogether(tx.db, [updateOf('stock', 'sku', rows)]);
}

async function lockStock(tx: Tx, lines: readonly Line[]): Promise<StockTable[]> {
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
