import { sql } from 'kysely';
import { z } from 'zod';
import { nextWatchAt } from '../../calls/inquiry.ts';
import { closeCases, replaceCases } from '../../cases/cases.ts';
import { type NewCase, newCase } from '../../cases/kind.ts';
import { findOpenCase } from '../../cases/queries.ts';
import { type Moment, type Tx, transact } from '../../platform/db/transaction.ts';
import { inEnglish } from '../../platform/message.ts';
import { Stuck } from '../../platform/stuck.ts';
import { earliest, plus } from '../../platform/time.ts';
import type { Acquirer } from '../../ports/acquirer.ts';
import type { Runtime } from '../../ports/runtime.ts';
import { work } from '../../work/work.ts';
import { hasAcquirer, LAST_PRIORITY } from '../jobs.ts';
import { stands } from '../payment.ts';
import { SALE_FORGOTTEN } from './case.ts';
import { type Answer, askAbout, type ForgottenSale } from './sale.ts';

// A shop rightly never repeats a payment that it was told was declined, yet that payment's sale may be charged late.
// So each forgotten sale is watched. Vigia cannot know what the shop was told, and leaves a charge to a person.

export const watchingForgottenSales = work({
  kind: 'watch-forgotten-sale',
  queue: 'cielo-inquire',
  job: z.object({ forgottenId: z.guid() }),
  name: ({ forgottenId }) => `forgotten payment ${forgottenId}`,
  isOn: hasAcquirer,
  rows: sql`
    select payment_id as forgotten_id, due_at, ${sql.lit(LAST_PRIORITY)} as priority,
      coalesce(finding, 'unknown') = 'unknown' as is_failing
    from forgotten_sales where due_at is not null`,
  run: (ctx, { forgottenId }) => watchForgottenSale(ctx, ctx.systems.acquirer as Acquirer, forgottenId),
});

/** Asks about a forgotten sale, if a question is due. It never charges and never voids. */
export async function watchForgottenSale(ctx: Runtime, acquirer: Acquirer, paymentId: string): Promise<void> {
  const seen = await ctx.db
    .selectFrom('forgottenSales')
    .selectAll()
    .where('paymentId', '=', paymentId)
    .where('dueAt', '<=', ctx.now())
    .executeTakeFirst();
  if (!seen) return;
  const answer = await askAbout(ctx, acquirer, seen);
  await transact(ctx, (tx) => recordAnswer(tx, seen, answer));
  if (answer.failure)
    throw new Stuck(`Forgotten payment ${paymentId} will be asked about again: ${inEnglish(answer.failure)}`);
}

/** The shop has repeated the payment, whose own rules now look after the sale. */
export async function endWatch(tx: Tx, paymentId: string): Promise<void> {
  await tx.db.deleteFrom('forgottenSales').where('paymentId', '=', paymentId).execute();
  await closeCases(tx, [{ kind: SALE_FORGOTTEN, subject: paymentId }]);
}

async function recordAnswer(tx: Tx, seen: ForgottenSale, answer: Answer): Promise<void> {
  const { db, settings, now } = tx;
  const { paymentId: subject } = seen;
  const sale = { ...seen, finding: findingAfter(seen, answer, tx) };
  const { numUpdatedRows } = await db
    .updateTable('forgottenSales')
    .set({ finding: sale.finding, dueAt: nextQuestionAt(sale, tx) })
    .where((eb) => eb.and({ paymentId: subject, dueAt: seen.dueAt }))
    .executeTakeFirstOrThrow();
  // The shop has repeated the payment meanwhile, or another worker was quicker.
  if (numUpdatedRows === 0n) return;
  if (sale.finding !== seen.finding)
    await replaceCases(tx, [{ subject, from: SALE_FORGOTTEN, to: caseOf(sale) }]);

  // The watch ends on a clear answer, or on a case that a person has closed.
  const mayEnd = answer.isSettled || caseOf(sale) !== null;
  const isOver = mayEnd && now >= plus(sale.noticedAt, settings.timings.sales.watchFor);
  if (isOver && !(await findOpenCase(db, { kind: SALE_FORGOTTEN, subject })))
    await db.updateTable('forgottenSales').set({ dueAt: null }).where('paymentId', '=', subject).execute();
}

function findingAfter(
  { finding, noticedAt }: ForgottenSale,
  { sales, failure, isSettled }: Answer,
  { settings, now }: Moment,
): ForgottenSale['finding'] {
  if (sales.some(stands)) return 'charge';
  // Only the sale itself can show that a charge has gone back.
  if (isSettled && (finding !== 'charge' || sales.length > 0)) return 'no-charge';
  const hasUnfinishedSale = sales.length > 0 && !failure;
  if (finding === 'charge' || (finding === 'no-charge' && !hasUnfinishedSale)) return finding;
  return now >= plus(noticedAt, settings.payments.deadline) ? 'unknown' : null;
}

function nextQuestionAt({ finding, noticedAt }: ForgottenSale, { settings, now }: Moment): Date {
  const { ask, watchEscalated, watchDecided } = settings.timings.sales;
  if (!finding)
    return earliest(nextWatchAt(noticedAt, ask, now), plus(noticedAt, settings.payments.deadline));
  return nextWatchAt(noticedAt, finding === 'no-charge' ? watchDecided : watchEscalated, now);
}

function caseOf({ paymentId, purchaseId, requestId, amountCents, finding }: ForgottenSale): NewCase | null {
  if (!finding || finding === 'no-charge') return null;
  const details = { purchaseId, requestId, amountCents, isCharged: finding === 'charge' };
  return newCase({ kind: SALE_FORGOTTEN, subject: paymentId, details });
}
