import { sql } from 'kysely';
import { readFlow } from '../../calls/breaker-store.ts';
import { mayBeMade, noCall } from '../../calls/call.ts';
import { type Engine, openEngine } from '../../calls/engine.ts';
import { callOnce } from '../../calls/once.ts';
import type { Acquirer, VoidAnswer } from '../../ports/acquirer.ts';
import { work } from '../../work/work.ts';
import { requireAcquirer } from '../accept.ts';
import { breakerOf } from '../breakers.ts';
import { hasAcquirer, VOID } from '../jobs.ts';
import { type Payment } from '../payment.ts';
import { paymentStore } from '../store.ts';
import { currentRefund } from './refund.ts';
import { afterVoid, beginVoid, noteVoid } from './void-outcomes.ts';

export const voiding = work({
  ...VOID,
  isOn: hasAcquirer,
  rows: sql`
    select subject as id, sale_id, due_at
    from calls join refunds on (payment_id, refunds.number) = (subject::uuid, part) where kind = 'void' and state = 'due'`,
  mayWait: async ({ db, now }) => (await readFlow(db, 'voids', now())) !== 'open',
  run: (ctx, { id, saleId }) =>
    voidSale(openEngine(ctx, paymentStore(ctx)), requireAcquirer(ctx), id, saleId),
});

/** Voids one sale if that is due. Whatever the answer, a query follows, and only that can make another void due. */
export async function voidSale(
  engine: Engine<Payment>,
  acquirer: Acquirer,
  id: string,
  saleId: string,
): Promise<void> {
  const breaker = { ...breakerOf('voids', engine.settings), passesHold: true };
  const seen = await engine.rows.find(id, engine.breaker(breaker).mayCall());
  const refund = seen && currentRefund(seen, saleId);
  if (!seen || !refund || !mayBeMade(refund.call, engine.now())) return;

  await callOnce<Payment, VoidAnswer>(engine, seen, {
    system: acquirer.id,
    limit: acquirer.limits.void,
    // A hold stops the refunds that Vigia decided on and the shop's, and not an operator's.
    breaker: { ...breaker, passesHold: refund.cause === 'operator' },
    // A rewind may take the refund away while its void is out.
    callOf: ({ id, refunds }) => refunds[refund.number - 1]?.call ?? noCall('void', id),
    claim: (payment, lease, moment) => beginVoid(payment, refund, lease, acquirer.voidGap, moment),
    request: () => acquirer.voidRequest(saleId, refund.isPartial ? refund.amountCents : undefined),
    read: (outcome) => acquirer.readVoid(outcome, refund.isPartial),
    newsOf: ({ kind, words }) => (kind === 'answered' ? { kind } : { kind, words }),
    record: (payment, answer, moment) => afterVoid(payment, saleId, answer, acquirer.voidGap, moment),
    recordLate: noteVoid,
  });
}
