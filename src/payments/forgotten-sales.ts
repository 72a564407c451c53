import { sql } from 'kysely';
import { safeCallIn } from '../calls/engine.ts';
import type { Runtime } from '../calls/runtime.ts';
import type { Database } from '../platform/db/database.ts';
import { Problem } from '../platform/http/problem.ts';
import { describeError } from '../platform/text.ts';
import { plus } from '../platform/time.ts';
import type { Acquirer, SalesFound } from '../ports/acquirer.ts';

// An index keeps a purchase to one live payment, but not to one that a rewind has taken out of the table. If Redis
// remembered that payment's sale, the acquirer is asked about it before the purchase gets another.

export interface ForgottenSale {
  paymentId: string;
  requestId: string;
  at: Date;
}

/** The last call of each payment that is still missing. */
export async function forgottenSalesOf(db: Database, purchaseId: string): Promise<ForgottenSale[]> {
  const { rows } = await sql<ForgottenSale>`
    select subject as payment_id, request_id, max(at) as at from forgotten_calls
    where case when kind = 'sale' and purchase_id = ${purchaseId}
      then not exists (select from payments where id = subject::uuid) end
    group by subject, request_id`.execute(db);
  return rows;
}

/** Asks about a request id of which Vigia has no record. */
export function findUnknownSales(ctx: Runtime, acquirer: Acquirer, requestId: string): Promise<SalesFound> {
  const known = { undenied: [], settled: [], kept: [], seekOthers: true };
  return acquirer.findSales(safeCallIn(ctx, acquirer.limits.query), requestId, known);
}

/** Refuses, unless the acquirer shows that the sale left no charge. */
export async function requireNoCharge(ctx: Runtime, acquirer: Acquirer, sale: ForgottenSale): Promise<void> {
  const { paymentId, requestId, at } = sale;
  const isOldEnough =
    ctx.now() >= plus(at, acquirer.limits.sale.timeout + ctx.settings.timings.sales.secondSaleWithin);
  const { sales, failure } = await findUnknownSales(ctx, acquirer, requestId).catch(
    (error: unknown): SalesFound => ({ sales: [], failure: describeError(error) }),
  );
  if (sales.some(({ status }) => status === 'charged' || status === 'held')) {
    ctx.log.warn({ payment: paymentId }, 'refused a new payment for the purchase of a forgotten charge');
    throw new Problem(
      409,
      'payment-forgotten',
      'This purchase already has a charge, whose payment was lost when the database went back. Send that payment again with its own Idempotency-Key.',
      { paymentId, requestId },
    );
  }
  const isSettled = sales.length > 0 ? sales.every(({ status }) => status !== 'unfinished') : isOldEnough;
  if (failure || !isSettled)
    throw new Problem(
      503,
      'unavailable',
      'This purchase may have a charge, whose payment was lost when the database went back. The acquirer has not yet shown whether it does. Try again.',
    );
}
