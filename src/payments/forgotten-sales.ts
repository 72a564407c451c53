import { sql } from 'kysely';
import { ask } from '../calls/ask.ts';
import { openEngine } from '../calls/engine.ts';
import { provesAbsence } from '../calls/inquiry.ts';
import type { Runtime } from '../calls/runtime.ts';
import type { Database } from '../platform/db/database.ts';
import { Problem } from '../platform/http/problem.ts';
import { plus } from '../platform/time.ts';
import type { Acquirer, ShownSale } from '../ports/acquirer.ts';
import { stands } from './payment.ts';
import { controlAt, findingOf, findSalesOf, NO_SALES_KNOWN } from './sales/asking.ts';
import { inquiryRules } from './sales/attempt.ts';
import { paymentStore } from './store.ts';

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

/** Gives the sales that the acquirer shows, and whether they are the whole story. */
async function askAbout(
  ctx: Runtime,
  acquirer: Acquirer,
  { requestId, at }: ForgottenSale,
): Promise<{ sales: ShownSale[]; isSettled: boolean }> {
  // There is no row in which to count misses, so one must do.
  const rules = { ...inquiryRules(ctx.settings), missesNeeded: 1 };
  const inquiry = { callEndedAt: plus(at, acquirer.limits.sale.timeout), asks: 0, misses: 0 };
  const { answer, control, askedAt } = await ask(openEngine(ctx, paymentStore(ctx)), {
    limit: acquirer.limits.query,
    inquiry,
    rules,
    breaker: undefined,
    control: controlAt(acquirer),
    question: (call) => findSalesOf(call, acquirer, requestId, NO_SALES_KNOWN),
    findingOf,
  });
  const { sales, failure } = answer;
  const isSettled =
    sales.length > 0
      ? sales.every(({ status }) => status !== 'unfinished')
      : provesAbsence({ ...inquiry, misses: 1 }, control, rules, askedAt);
  return { sales, isSettled: isSettled && !failure };
}

const questionsUnderWay = new WeakMap<Runtime, number>();

/** Each question holds one of the shop's turns. So that a slow acquirer cannot take them all, the rest are not put. */
async function askIfRoom(ctx: Runtime, acquirer: Acquirer, sale: ForgottenSale): ReturnType<typeof askAbout> {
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
