import type { Nudge } from '../../queues/producer.ts';
import { readFlow } from '../calls/breaker-store.ts';
import type { Context } from '../platform/context.ts';
import { callNudge, forgottenNudge, noticeNudge, voidNudge } from './nudges.ts';

// Of each kind of work, per sweep. The oldest go first, and the next sweep takes the rest.
const LIMIT = 2000;

/** Jobs for the payments whose calls are due. */
export async function overduePayments({ db, settings, now }: Context): Promise<Nudge[]> {
  if (!settings.has.acquirer) return [];
  const due = db
    .selectFrom('payments')
    .select(['id', 'state', 'dueAt', 'acceptedAt'])
    .where('dueAt', '<=', now())
    .orderBy('dueAt')
    .limit(LIMIT);
  // Jobs that the breaker turns back would crowd out its probe. The newest payment has the most time left to be one.
  const flow = await readFlow(db, 'sales', now());
  const unsent = due.where('state', '=', 'pending').where('asksFirst', '=', false);
  const probe = unsent.clearOrderBy().orderBy('acceptedAt', 'desc').limit(1);
  const sendable = flow === 'open' ? unsent : probe;
  const toSell = flow === 'open' || flow === 'probing' ? await sendable.execute() : [];
  // No breaker stops a question.
  const toAsk = await due
    .where((eb) => eb('state', '=', 'ambiguous').or(eb.and({ state: 'pending', asksFirst: true })))
    .execute();
  const decided = await due.where('state', 'not in', ['pending', 'ambiguous']).execute();
  const toVoid = await db
    .selectFrom('refunds')
    .select(['paymentId', 'saleId', 'dueAt'])
    .where('dueAt', '<=', now())
    .orderBy('dueAt')
    .limit(LIMIT)
    .execute();
  const notices = await db
    .selectFrom('saleNotices')
    .selectAll()
    .where('dueAt', '<=', now())
    .orderBy('dueAt')
    .limit(LIMIT)
    .execute();
  const forgotten = await db
    .selectFrom('forgottenSales')
    .select(['paymentId', 'dueAt'])
    .where('dueAt', '<=', now())
    .orderBy('dueAt')
    .limit(LIMIT)
    .execute();
  return [
    ...notices.map(noticeNudge),
    ...[...toSell, ...toAsk, ...decided].flatMap(callNudge),
    ...toVoid.flatMap(voidNudge),
    ...forgotten.flatMap(forgottenNudge),
  ];
}
