import { sql } from 'kysely';
import { z } from 'zod';
import { type Engine, openEngine, safeCall } from '../../calls/engine.ts';
import type { Context } from '../../platform/context.ts';
import { identifier } from '../../platform/http/route.ts';
import type { Message } from '../../platform/message.ts';
import { inEnglish } from '../../platform/message.ts';
import { isIn } from '../../platform/rows/states.ts';
import { Stuck } from '../../platform/stuck.ts';
import { backoff, plus } from '../../platform/time.ts';
import type { Acquirer, ShownSale } from '../../ports/acquirer.ts';
import { nudgeOf, work } from '../../work/work.ts';
import { requireAcquirer } from '../accept.ts';
import { hasAcquirer, LAST_PRIORITY } from '../jobs.ts';
import { note, type Payment, recheck } from '../payment.ts';
import { paymentStore } from '../store.ts';
import { applySales } from './apply-sales.ts';

// The acquirer's notifications carry no signature and no status, so one is only a reason to ask.

// Some twenty minutes by default. A sale that the acquirer still does not show is another store's.
const MAX_MISSES = 10;

export const followingNotices = work({
  kind: 'follow-notification',
  queue: 'cielo-inquire',
  job: z.object({ noticeOf: identifier(500) }),
  name: ({ noticeOf }) => `notification ${noticeOf}`,
  isOn: hasAcquirer,
  rows: sql`select sale_id as notice_of, due_at, ${sql.lit(LAST_PRIORITY)} as priority, true as is_failing from sale_notices`,
  run: (ctx, { noticeOf }) =>
    followNotice(ctx, openEngine(ctx, paymentStore(ctx)), requireAcquirer(ctx), noticeOf),
});

export async function storeNotification({ db, now, nudge }: Context, saleId: string): Promise<void> {
  const notice = { saleId, receivedAt: now(), dueAt: now(), attempts: 0 };
  await db
    .insertInto('saleNotices')
    .values(notice)
    .onConflict((conflict) => conflict.column('saleId').doUpdateSet(notice))
    .execute();
  nudge([nudgeOf(followingNotices, { noticeOf: saleId }, { dueAt: notice.dueAt, priority: LAST_PRIORITY })]);
}

/** Finds the payment that a notification is about, and has it asked about. */
async function followNotice(
  ctx: Context,
  engine: Engine<Payment>,
  acquirer: Acquirer,
  saleId: string,
): Promise<void> {
  const { db, settings, now } = ctx;
  const notice = await db
    .selectFrom('saleNotices')
    .selectAll()
    .where('saleId', '=', saleId)
    .where('dueAt', '<=', now())
    .executeTakeFirst();
  if (!notice) return;
  const isSame = { saleId, receivedAt: notice.receivedAt };

  const outcome = await tellPayment(ctx, engine, acquirer, saleId);
  const attempts = notice.attempts + 1;
  if (outcome === 'done' || (outcome === 'unknown-sale' && attempts >= MAX_MISSES)) {
    await db
      .deleteFrom('saleNotices')
      .where((eb) => eb.and(isSame))
      .execute();
    return;
  }
  const dueAt = plus(now(), backoff(attempts, settings.timings.sales.ask));
  await db
    .updateTable('saleNotices')
    .set({ attempts, dueAt })
    .where((eb) => eb.and(isSame))
    .execute();
  if (typeof outcome === 'object')
    throw new Stuck(`Sale ${saleId} will be asked about again: ${inEnglish(outcome.problem)}`);
}

async function tellPayment(
  { db }: Context,
  engine: Engine<Payment>,
  acquirer: Acquirer,
  saleId: string,
): Promise<'done' | 'not-yet' | 'unknown-sale' | { problem: Message }> {
  const payments = db.selectFrom('payments').select('id');
  let row = await payments
    .where('id', 'in', db.selectFrom('sales').select('paymentId').where('id', '=', saleId))
    .executeTakeFirst();
  const sales: ShownSale[] = [];
  // Its answer may have been lost, or it may be a second sale.
  if (!row) {
    const shown = await acquirer.notifications?.findSale(safeCall(engine, acquirer.limits.query), saleId);
    if (!shown?.ok) return shown ?? 'done';
    if (!shown.value) return 'unknown-sale';
    sales.push(shown.value);
    row = await payments.where('requestId', '=', shown.value.requestId ?? '').executeTakeFirst();
  }
  const seen = row && (await engine.rows.find(row.id));
  if (!seen) return 'done';

  const isUnsettled = (payment: Payment): boolean => isIn(payment, 'pending', 'authorizing');
  const told = await engine.rows.change(seen, (payment, moment) => {
    if (isUnsettled(payment)) return payment;
    // Only its id is taken in, so that the question which follows judges it beside the payment's other sales.
    const listed = sales.map((sale) => ({ ...sale, status: 'unfinished' as const }));
    const news = { sales: listed, complete: false, asOf: moment.now, why: { cause: 'found' } } as const;
    return recheck(applySales(note(payment, { cause: 'notification' }), news, moment), moment);
  });
  return isUnsettled(told) ? 'not-yet' : 'done';
}
