import { sql } from 'kysely';
import type { Database } from '../../platform/db/database.ts';
import type { Condition } from '../../platform/db/rows.ts';
import { Problem } from '../../platform/http/problem.ts';
import type { Acquirer } from '../../ports/acquirer.ts';
import type { Runtime } from '../../ports/runtime.ts';
import { stands } from '../payment.ts';
import { type Answer, askAbout, type ForgottenSale } from './sale.ts';

// An index keeps a purchase to one live payment, but not to one that a rewind has taken out of the table. If Redis
// remembered that payment's sale, the acquirer is asked about it before the purchase gets another.

export function forgottenSalesOf(db: Database, purchaseId: string): Promise<ForgottenSale[]> {
  return db.selectFrom('forgottenSales').selectAll().where('purchaseId', '=', purchaseId).execute();
}

/** Whether the purchase has a forgotten sale that is still watched, and that has or may have a charge. */
export function mayHaveCharge(purchaseId: string): Condition {
  return sql`exists (select from forgotten_sales
    where purchase_id = ${purchaseId} and due_at is not null and finding is distinct from 'no-charge')`;
}

const questionsUnderWay = new WeakMap<Runtime, number>();

/** Each question holds one of the shop's turns. So that a slow acquirer cannot take them all, the rest are not put. */
async function askIfRoom(ctx: Runtime, acquirer: Acquirer, sale: ForgottenSale): Promise<Answer> {
  const underWay = (): number => questionsUnderWay.get(ctx) ?? 0;
  if (underWay() >= ctx.poolSize) throw new Error('too many such questions are under way');
  questionsUnderWay.set(ctx, underWay() + 1);
  return askAbout(ctx, acquirer, sale).finally(() => questionsUnderWay.set(ctx, underWay() - 1));
}

/** Refuses, unless the acquirer shows that the sale left no charge. */
export async function requireNoCharge(ctx: Runtime, acquirer: Acquirer, sale: ForgottenSale): Promise<void> {
  const { paymentId, requestId } = sale;
  const { sales, isSettled } = await askIfRoom(ctx, acquirer, sale).catch((err: unknown) => {
    ctx.log.warn({ payment: paymentId, err }, 'could not ask about a forgotten sale');
    return { sales: [], isSettled: false };
  });
  if (sales.some(stands)) {
    ctx.log.warn({ payment: paymentId }, 'refused a new payment for the purchase of a forgotten charge');
    throw new Problem(
      409,
      'payment-forgotten',
      'This purchase already has a charge, whose payment was lost when the database went back. Send that payment again with its own Idempotency-Key.',
      { paymentId, requestId },
    );
  }
  if (!isSettled)
    throw new Problem(
      503,
      'unavailable',
      'This purchase may have a charge, whose payment was lost when the database went back. The acquirer has not yet shown whether it does. Try again.',
    );
}
