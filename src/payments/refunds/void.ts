import { sql } from 'kysely';
import type { BreakerSpec } from '../../calls/breaker-store.ts';
import type { Engine } from '../../calls/engine.ts';
import { openEngine } from '../../calls/engine.ts';
import { callOnce } from '../../calls/once.ts';
import { alarmOf } from '../../cases/alarm.ts';
import type { Settings } from '../../platform/config/settings.ts';
import type { Acquirer, ShownSale, VoidAnswer } from '../../ports/acquirer.ts';
import { work } from '../../work/work.ts';
import { requireAcquirer } from '../accept.ts';
import { hasAcquirer, VOID } from '../jobs.ts';
import { aboutCall, type Payment } from '../payment.ts';
import { paymentStore } from '../store.ts';
import { findingOf, inquiryOf } from './proof.ts';
import { currentRefund, currentRefunds } from './refund.ts';
import { afterVoid, attemptOf, beginVoid, isVoidDue, noteVoid } from './void-outcomes.ts';

export const voiding = work({
  ...VOID,
  isOn: hasAcquirer,
  rows: sql`select payment_id as id, sale_id, due_at from refunds`,
  run: (ctx, { id, saleId }) =>
    voidSale(openEngine(ctx, paymentStore(ctx)), requireAcquirer(ctx), id, saleId),
});

/** Voids have a breaker of their own, so that trouble with refunds never slows sales. */
function voidBreaker({ timings }: Settings, { id }: Acquirer): BreakerSpec {
  return {
    name: 'voids',
    alarm: alarmOf({ kind: 'acquirer-unreachable', subject: `${id} voids` }, 'voids'),
    slowing: { probe: timings.voids.probe, trustFor: timings.sales.grace, canAsk: true },
  };
}

/** Voids one sale if that is due. Whatever the answer, a query follows, and only that can make another void due. */
export async function voidSale(
  engine: Engine<Payment>,
  acquirer: Acquirer,
  id: string,
  saleId: string,
): Promise<void> {
  const breaker = { ...voidBreaker(engine.settings, acquirer), passesHold: true };
  const seen = await engine.rows.find(id, engine.breaker(breaker).mayCall());
  const refund = seen && currentRefund(seen, saleId);
  if (!seen || !isVoidDue(refund, engine.now())) return;

  await callOnce<Payment, VoidAnswer>(engine, seen, {
    limit: acquirer.limits.void,
    // A hold stops the refunds that Vigia decided on and the shop's, and not an operator's.
    breaker: { ...breaker, passesHold: refund.cause === 'operator' },
    about: aboutCall('void', seen),
    attemptOf: (payment) => attemptOf(currentRefund(payment, saleId)),
    claim: (payment, lease, moment) => beginVoid(payment, refund, lease, acquirer.voidGap, moment),
    request: () => acquirer.voidRequest(saleId, refund.isPartial ? refund.amountCents : undefined),
    read: (outcome) => acquirer.readVoid(outcome, refund.isPartial),
    newsOf: ({ kind, words }) => (kind === 'answered' ? { kind } : { kind, words }),
    record: (payment, answer, moment) => afterVoid(payment, saleId, answer, acquirer.voidGap, moment),
    recordLate: noteVoid,
  });
}

/** A question about a payment also asks about its voids. This tells their breaker whether each has worked. */
export async function reportVoids(
  engine: Engine<Payment>,
  acquirer: Acquirer,
  payment: Payment,
  shown: readonly ShownSale[],
): Promise<void> {
  for (const refund of currentRefunds(payment)) {
    const [inquiry, kind] = [
      inquiryOf(refund),
      findingOf(
        payment,
        refund,
        shown.find(({ id }) => id === refund.saleId),
      ),
    ];
    if (refund.attempts > 0 && inquiry && kind !== 'no-answer')
      await engine
        .breaker(voidBreaker(engine.settings, acquirer))
        .note({ kind, callEndedAt: inquiry.callEndedAt });
  }
}
