import { type Nudge, tickNudge } from '../../queues/producer.ts';
import { openCases } from '../cases/cases.ts';
import type { Context } from '../platform/context.ts';
import { latest, plus } from '../platform/time.ts';
import { type Tx, transact } from '../platform/transaction.ts';
import { ACQUIRER } from './authorize.ts';
import { callNudge, voidNudge } from './nudges.ts';
import { changePayments } from './store.ts';

// Of each kind of work, per sweep. The oldest go first, and the next sweep takes the rest.
const LIMIT = 2000;
const BATCH = 200;

/** Jobs for the payments whose calls are due. */
export async function overduePayments({ db, settings, now }: Context): Promise<Nudge[]> {
  if (!settings.cielo.merchantId) return [];
  const due = db
    .selectFrom('payments')
    .select(['id', 'state', 'dueAt', 'acceptedAt'])
    .where('dueAt', '<=', now())
    .orderBy('dueAt')
    .limit(LIMIT);
  const open = await due.where('state', 'in', ['pending', 'ambiguous']).execute();
  const decided = await due.where('state', 'not in', ['pending', 'ambiguous']).execute();
  const toVoid = await db
    .selectFrom('sales')
    .select(['paymentId', 'id', 'voidDueAt'])
    .where('voidDueAt', '<=', now())
    .limit(LIMIT)
    .execute();
  return [...[...open, ...decided].flatMap(callNudge), ...toVoid.flatMap(voidNudge)];
}

/** Applies the deadline, and all else that time alone does. It runs again at the next such moment, not a tick later. */
export async function keepDeadlines(ctx: Context): Promise<void> {
  const { sweepInterval } = ctx.settings;
  for (;;) {
    const next = await ctx.db
      .selectFrom('payments')
      .select(['id', 'reviewAt'])
      .where('reviewAt', '<=', plus(ctx.now(), sweepInterval))
      .orderBy('reviewAt')
      .limit(BATCH)
      .$narrowType<{ reviewAt: Date }>()
      .execute();
    const due = next.filter(({ reviewAt }) => reviewAt <= ctx.now()).map(({ id }) => id);
    if (due.length > 0) await transact(ctx, (tx) => passTimeFor(tx, due));
    if (due.length === BATCH) continue;

    const upcoming = next[due.length]?.reviewAt;
    if (!upcoming) return;
    // On a grid, so that a burst is taken in batches and several runs name the same job.
    const grid = sweepInterval / 5;
    const dueAt = new Date(Math.ceil(latest(upcoming, ctx.now()).getTime() / grid) * grid);
    return ctx.nudge([tickNudge('deadline', dueAt)]);
  }
}

async function passTimeFor(tx: Tx, ids: string[]): Promise<void> {
  const payments = await changePayments(tx, ids, (payment) => payment);
  const neverTried = payments.some(({ reason, attempts }) => reason === 'not-sent' && attempts === 0);
  if (neverTried) await openCases(tx, [{ ...ACQUIRER, details: { answer: null } }]);
}
