import { due, timesMade, withNewInquiry, withVerdict } from '../../calls/call.ts';
import type { Terms } from '../../calls/inquiry.ts';
import { type Clue, conclude } from '../../calls/inquiry.ts';
import type { Moment } from '../../platform/db/transaction.ts';
import { msBetween, plus } from '../../platform/time.ts';
import type { ShownSale } from '../../ports/acquirer.ts';
import { PAYMENT } from '../messages.ts';
import { note, type Payment, type Refund, type Sale, type StoredPayment, stands } from '../payment.ts';
import { currentRefund, endRefund, givenBack, refundOf, withRefund } from './refund.ts';
import { recordAcquirerRefund } from './reversals.ts';

// What a query does to a sale's refunds. A whole one is proven by the sale's status, and is harmless to repeat.
// A partial one is proven by the sale's voided amount, and is repeated only after a clear "no".

/** Whether it is sure that no void of this refund has given anything back. */
function isUnmade({ call: { id, outcome, verdict } }: Refund): boolean {
  return (
    verdict === 'absent' || (outcome ? ['never-left', 'refused', 'tomorrow'].includes(outcome) : id === null)
  );
}

/** One miss is enough, once the time has come for another void, or else for a person. */
export function voidTermsOf(refund: Refund, { settings, now }: Moment): Terms {
  const { sales, voids } = settings.timings;
  // A person may give it back in the acquirer's portal.
  if (refund.help) return { ask: sales.watchEscalated };
  const endedAt = refund.call.endedAt ?? now;
  const awaitsProof = refund.isPartial && !isUnmade(refund);
  const grace = awaitsProof
    ? voids.provenWithin
    : Math.max(0, msBetween(endedAt, refund.call.repeatAt ?? endedAt));
  const ask = { first: sales.ask.first, longest: Math.max(sales.ask.longest, grace / 4) };
  return { ask, absence: { grace, missesNeeded: 1, trustsWithoutControl: false } };
}

/** Whether these sales show this refund as given back. */
export function clueOfVoid(payment: StoredPayment, refund: Refund, sales: readonly ShownSale[]): Clue {
  const shown = sales.find(({ id }) => id === refund.saleId);
  if (!shown || shown.status === 'unfinished') return 'no-answer';
  const hasPart =
    refund.isPartial && (shown.voidedCents ?? 0) - givenBack(payment, refund.saleId) >= refund.amountCents;
  return stands(shown) && !hasPart ? 'missed' : 'found';
}

/** `sale` has taken in what was `shown`, unless that was stale or muddled. */
export function afterSaleShown(
  payment: Payment,
  sale: Sale,
  shown: ShownSale,
  askedAt: Date,
  moment: Moment,
): Payment {
  const whole = refundOf(payment, sale.id);
  // An authorization that was shown denied can still turn into a charge.
  if (whole?.refundedAt && stands(sale)) {
    const call = withNewInquiry(withVerdict(whole.call, null, moment.now), moment.now);
    return withRefund(payment, whole, { refundedAt: null, proof: null, call });
  }

  const counted = countVoided(payment, sale, 'query', moment);
  const refund = currentRefund(counted, sale.id);
  if (refund?.call.state !== 'asking') return counted;
  if (shown.isForgotten && refund.call.outcome === 'done' && !isUnmade(refund))
    return prove(counted, refund, 'answer', moment);
  if (refund.help) return counted;

  // The sale itself was found, which shows that the query works: it is its own control.
  const clue = shown.isForgotten || shown.status === sale.status ? 'missed' : 'no-answer';
  const question = { call: refund.call, askedAt, clue, control: 'newer-found' } as const;
  const { call, verdict } = conclude(refund.call, question, voidTermsOf(refund, moment), moment.now);
  const mayGoAgain = isUnmade(refund) || (!refund.isPartial && !shown.isForgotten);
  if (!mayGoAgain && (verdict === 'absent' || shown.isForgotten))
    return withRefund(counted, refund, { call, help: 'unproven' });
  if (verdict !== 'absent') return withRefund(counted, refund, { call });
  return withRefund(counted, refund, {
    call: due(call.id ? withVerdict(call, 'absent', moment.now) : call, moment.now),
  });
}

/** Sets what the sale shows as voided against its refunds. Whatever none of them explains, the acquirer did by itself. */
export function countVoided(
  payment: Payment,
  sale: Sale,
  proof: 'query' | 'statement',
  moment: Moment,
): Payment {
  const isOpen = (refund: Refund): boolean =>
    refund.saleId === sale.id && !refund.refundedAt && !refund.droppedAt;
  const refund = payment.refunds.find(isOpen);
  const surplus =
    (sale.status === 'voided' ? sale.amountCents : sale.voidedCents) - givenBack(payment, sale.id);

  if (refund && !stands(sale)) {
    // A part that the acquirer gave back before may have left less than this one asked for.
    const amountCents = refund.isPartial
      ? Math.max(0, Math.min(refund.amountCents, surplus))
      : refund.amountCents;
    return countVoided(
      prove(withRefund(payment, refund, { amountCents }), refund, proof, moment),
      sale,
      proof,
      moment,
    );
  }
  if (refund?.call.isUnrecorded) return payment;
  if (refund?.isPartial && explains(refund, surplus))
    return countVoided(prove(payment, refund, proof, moment), sale, proof, moment);
  return surplus > 0 && sale.wasCharged && !refundOf(payment, sale.id)
    ? recordAcquirerRefund(payment, sale, surplus, proof, moment)
    : payment;
}

/**
 * Whether the extra voided amount is this refund. If our voids surely failed, it was made in the portal, and must
 * match exactly unless a person was asked to make it.
 */
function explains(refund: Refund, surplus: number): boolean {
  if (!refund.call.id && !refund.call.outcome) return false;
  return isUnmade(refund) && !refund.help ? surplus === refund.amountCents : surplus >= refund.amountCents;
}

function prove(payment: Payment, refund: Refund, proof: Refund['proof'], moment: Moment): Payment {
  const ended = endRefund(payment, refund, proof, moment);
  return refund.isPartial || proof !== 'query'
    ? note(ended, { cause: 'refund-proven', detail: PAYMENT.refund(refund) })
    : ended;
}

/** When a refund that is still owed opens a case. The first wait for midnight does not count against it. */
export function overdueAt({ refundBy, call }: Refund, { settings }: Moment): Date {
  const waitsUntil =
    call.outcome === 'tomorrow' &&
    timesMade(call) === 1 &&
    call.repeatAt &&
    plus(call.repeatAt, settings.timings.voids.provenWithin);
  return waitsUntil && waitsUntil > refundBy ? waitsUntil : refundBy;
}
