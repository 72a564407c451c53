import { sql } from 'kysely';
import type { Write } from '../../platform/db/rows.ts';
import { upsertOf } from '../../platform/db/rows.ts';
import type { Tx } from '../../platform/db/transaction.ts';
import type { Change } from '../../platform/rows/writer.ts';
import type { StoredPayment } from '../payment.ts';
import type { Line, Stock } from './stock.ts';

/** The stock, as a run of the journal's entries moves it. It is worked out in memory, and written once. */
interface StockReplay {
  put: (sku: string, onHand: number) => void;
  /** Leaves out the lines whose SKU began to be tracked in a part of the gap that the journal lacks. */
  tracked: (lines: Line[] | null) => Line[] | null;
  /** Reserves for a payment, or ends its reservation, as accepting and deciding it did. */
  follow: (change: Change<StoredPayment>) => void;
  writing: () => Write;
}

export async function openStockReplay({ db }: Tx, skus: readonly string[]): Promise<StockReplay> {
  const { rows } = await sql<Stock>`select * from stock where sku = any(${[...new Set(skus)]})`.execute(db);
  const stock = new Map(rows.map((row) => [row.sku, row]));

  function add(lines: readonly Line[] | null, reserved: number, onHand: number): void {
    for (const { sku, quantity } of lines ?? []) {
      const row = stock.get(sku) as Stock;
      row.reserved += reserved * quantity;
      row.onHand = Math.max(0, row.onHand + onHand * quantity);
    }
  }

  return {
    put: (sku, onHand) => stock.set(sku, { sku, onHand, reserved: stock.get(sku)?.reserved ?? 0 }),
    tracked: (lines) => lines?.filter(({ sku }) => stock.has(sku)) ?? null,
    follow({ before, after }) {
      add(before.reserved, -1, after.confirmedAt ? -1 : 0);
      add(after.reserved, 1, 0);
    },
    writing: () => upsertOf('stock', 'sku', [...stock.values()]),
  };
}
