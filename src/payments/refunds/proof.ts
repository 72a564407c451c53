import {
  conclude,
  type Finding,
  type Inquiry,
  type InquiryRules,
  nextAskAt,
  nextWatchAt,
} from '../../calls/inquiry.ts';
import type { Moment } from '../../platform/db/transaction.ts';
import { PAYMENT } from '../../platform/messages/payments.ts';
import { msBetween, plus } from '../../platform/time.ts';
import type { ShownSale } from '../../ports/acquirer.ts';
import { note, type Payment, type Refund, type Sale, type StoredPayment, stands } from '../payment.ts';
import { currentRefund, endRefund, givenBack, refundOf, withRefund } from './refund.ts';
import { recordAcquirerRefund } from './reversals.ts';
import { attemptOf } from './void-outcomes.ts';

// What a query does to a sale's refunds. A whole one is proven by the sale's status, and is harmless to repeat.
// A partial one is proven by the sale's voided amount, and is repeated only after a clear "no".

/** The inquiry of a refund whose last void has ended, unless another void is due already. */
export function inquiryOf({ callEndedAt, dueAt, asks, misses }: Refund): Inquiry | undefined {
  return callEndedAt && !dueAt ? { callEndedAt, asks, misses } : undefined;
}

/** Whether it is sure that no void of this refund has given anything back. */
function isUnmade({ attempts, answer }: Refund): boolean {
  return answer ? ['not-sent', 'refused', 'tomorrow'].includes(answer) : attempts === 0;
}

/** One miss is enough, once the time has come for another void, or else for a person. */
function inquiryRules(refund: Refund, { callEndedAt }: Inquiry, { settings }: Moment): InquiryRules {
  const { sales, voids } = settings.timings;
  const awaitsProof = refund.isPartial && !isUnmade(refund);
  const grace = awaitsProof
    ? voids.provenWithin
    : Math.max(0, msBetween(callEndedAt, refund.nextVoidAt ?? callEndedAt));
  const ask = { first: sales.ask.first, longest: Math.max(sales.ask.longest, grace / 4) };
  return { grace, ask, missesNeeded: 1, trustsWithoutControl: false };
}

/** Whether a sale, as shown, has had this refund given back. */
export function findingOf(payment: StoredPayment, refund: Refund, shown: ShownSale | undefined): Finding {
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
  // A hold that was shown denied can still turn into a charge.
  if (whole?.refundedAt && stands(sale))
    return withRefund(payment, whole, { refundedAt: null, proof: null, callEndedAt: moment.now });

  const counted = countVoided(payment, sale, 'query', moment);
  const refund = currentRefund(counted, sale.id);
  const inquiry = refund && inquiryOf(refund);
  if (!refund || !inquiry) return counted;
  if (shown.isForgotten && refund.answer === 'done') return prove(counted, refund, 'answer', moment);
  if (refund.help) return counted;

  // The sale itself was found, which shows that the query works: it is its own control.
  const finding = shown.isForgotten || shown.status === sale.status ? 'missed' : 'no-answer';
  const question = { inquiry, askedAt, finding, control: 'newer-found' } as const;
  const { counted: asked, verdict } = conclude(
    inquiry,
    question,
    inquiryRules(refund, inquiry, moment),
    moment.now,
  );
  const mayGoAgain = isUnmade(refund) || (!refund.isPartial && !shown.isForgotten);
  if (!mayGoAgain && (verdict.kind === 'absent' || shown.isForgotten))
    return withRefund(counted, refund, { ...asked, help: 'unproven' });
  if (verdict.kind !== 'absent') return withRefund(counted, refund, asked);
  return withRefund(counted, refund, { ...asked, dueAt: moment.now });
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
  if (refund?.mayRepeat) return payment;
  if (refund?.isPartial && explains(refund, surplus))
    return countVoided(prove(payment, refund, proof, moment), sale, proof, moment);
  return surplus > 0 && !refundOf(payment, sale.id)
    ? recordAcquirerRefund(payment, sale, surplus, proof, moment)
    : payment;
}

/**
 * Whether the extra voided amount is this refund. If our voids surely failed, it was made in the portal, and must
 * match exactly unless a person was asked to make it.
 */
function explains(refund: Refund, surplus: number): boolean {
  if (refund.attempts === 0 && !refund.answer) return false;
  return isUnmade(refund) && !refund.help ? surplus === refund.amountCents : surplus >= refund.amountCents;
}

function prove(payment: Payment, refund: Refund, proof: Refund['proof'], moment: Moment): Payment {
  const ended = endRefund(payment, refund, proof, moment);
  return refund.isPartial || proof !== 'query'
    ? note(ended, { cause: 'refund-proven', detail: PAYMENT.refund(refund) })
    : ended;
}

/** When a refund whose turn it is next needs a question. One whose void is due needs none: the void plans its own. */
export function nextQuestionAt(refund: Refund, moment: Moment): Date | null {
  const { settings, now } = moment;
  const inquiry = inquiryOf(refund);
  if (!inquiry) return attemptOf(refund).isOut ? refund.dueAt : null;
  // A person may give it back in the acquirer's portal.
  if (refund.help) return nextWatchAt(inquiry.callEndedAt, settings.timings.sales.watchEscalated, now);
  return nextAskAt(inquiry, inquiryRules(refund, inquiry, moment), now);
}

/** When a refund that is still owed opens a case. The first wait for midnight does not count against it. */
export function overdueAt({ refundBy, answer, attempts, nextVoidAt }: Refund, { settings }: Moment): Date {
  const waitsUntil =
    answer === 'tomorrow' &&
    attempts === 1 &&
    nextVoidAt &&
    plus(nextVoidAt, settings.timings.voids.provenWithin);
  return waitsUntil && waitsUntil > refundBy ? waitsUntil : refundBy;
}
