import { withNewInquiry } from '../../calls/call.ts';
import type { Moment } from '../../platform/db/transaction.ts';
import { Problem, wrongState } from '../../platform/http/problem.ts';
import { inBoth, type Language } from '../../platform/language.ts';
import { move, note, type Payment, type Sale, type StoredPayment } from '../payment.ts';
import { addRefund, nextVoidOf, oweRefund, sumOfCents } from './refund.ts';

// A refund that the shop or an operator asks for. These rules are pure.

export interface RefundRequest {
  key?: string;
  /** Left out for all that is left. */
  amountCents?: number | undefined;
  reason?: string | undefined;
  /** Left out for the shop. */
  operator?: string | undefined;
  /** Whether this very request may have been made before, in a gap of which there is no record. */
  mayRepeat?: boolean;
}

/** Every write of a payment, and every event about it, carries all of its refunds. */
const MAX_PARTIAL_REFUNDS = 50;

/** Those that were given up count too. Those that the acquirer made by itself do not. */
export function mayRefundPart({ refunds }: StoredPayment): boolean {
  return (
    refunds.filter(({ isPartial, cause }) => isPartial && cause !== 'acquirer').length < MAX_PARTIAL_REFUNDS
  );
}

export function onlyTheRestCanGo({ say, money }: Language, payment: StoredPayment): string {
  const left = money(refundableCents(payment));
  return say(
    `This payment has reached the limit of ${MAX_PARTIAL_REFUNDS} partial refunds. The ${left} that is left can still be refunded whole.`,
    `Este pagamento atingiu o limite de ${MAX_PARTIAL_REFUNDS} estornos parciais. O saldo de ${left} ainda pode ser estornado de uma vez.`,
  );
}

export function keptSale({ sales }: StoredPayment): Sale | undefined {
  return sales.find(({ kept, status }) => kept && status === 'charged');
}

/** What can still be asked for. A disputed sale is the issuer's to settle, so nothing of it can. */
export function refundableCents(payment: StoredPayment): number {
  const sale = keptSale(payment);
  if (payment.state !== 'confirmed' || !sale || sale.chargedBackCents > 0) return 0;
  const asked = payment.refunds.filter(({ saleId, droppedAt }) => saleId === sale.id && !droppedAt);
  return Math.max(0, sale.amountCents - sumOfCents(asked));
}

/** Whether this key has made its refund already. The same key for another amount is refused. */
export function isRepeat({ refunds }: StoredPayment, { key, amountCents }: RefundRequest): boolean {
  const earlier = refunds.find((refund) => refund.key === key);
  if (earlier && earlier.askedCents !== (amountCents ?? null))
    throw new Problem(422, 'key-reused', {
      en: 'This Idempotency-Key was used for a refund of another amount.',
      ptBR: 'Esta Idempotency-Key já foi usada em um estorno de outro valor.',
    });
  return earlier !== undefined;
}

export function requestRefund(payment: Payment, request: RefundRequest, moment: Moment): Payment {
  const { now } = moment;
  const [sale, left] = [requireRefundable(payment), refundableCents(payment)];
  const { operator, reason, amountCents = left, mayRepeat = false } = request;
  if (amountCents > left || left === 0)
    throw new Problem(
      409,
      'more-than-left',
      inBoth(moment.settings, ({ say, money }) =>
        say(
          operator
            ? `${money(amountCents)} is more than the ${money(left)} that is left to refund. Nothing was done.`
            : `Only ${left} cents of this payment are left to refund.`,
          `Só restam ${money(left)} para estornar, e você pediu ${money(amountCents)}. Nada foi feito.`,
        ),
      ),
      {
        refundableCents: left,
      },
    );
  if (amountCents < left && !mayRefundPart(payment))
    throw new Problem(
      409,
      'too-many-refunds',
      inBoth(moment.settings, (language) => onlyTheRestCanGo(language, payment)),
      { refundableCents: left },
    );

  const cause = operator ? 'operator' : 'shop';
  const why = { operator, detail: reason };
  const asked = { key: request.key ?? null, askedCents: request.amountCents ?? null, reason: reason ?? null };
  const moved =
    amountCents === left
      ? move(payment, 'refunding', { ...why, cause }, moment)
      : note(payment, { ...why, cause: 'refund-requested' });
  if (amountCents === sale.amountCents) return oweRefund(moved, sale, cause, moment, asked);

  // A question comes first, so that what was voided before is not taken for this refund's proof.
  const call = { ...withNewInquiry(nextVoidOf(payment), now), repeatAt: now, isUnrecorded: mayRepeat };
  // An unrecorded void may be slow to show, so no query can clear a possible repeat.
  const help = mayRepeat ? 'may-repeat' : null;
  return addRefund(moved, sale, { ...asked, call, cause, isPartial: true, amountCents, help }, moment);
}

function requireRefundable(payment: Payment): Sale {
  const { id, state } = payment;
  const sale = keptSale(payment);
  if (state !== 'confirmed')
    throw wrongState({
      en: `Payment ${id} is ${state}, and only a confirmed one can be refunded.`,
      ptBR: `O pagamento ${id} não está confirmado, e só um pagamento confirmado pode ser estornado.`,
    });
  if (!sale)
    throw wrongState({
      en: `Vigia knows of no charge for payment ${id}, so there is nothing to refund yet.`,
      ptBR: `O Vigia não conhece cobrança do pagamento ${id}, então ainda não há o que estornar.`,
    });
  if (sale.chargedBackCents > 0)
    throw wrongState({
      en: `Payment ${id} has a chargeback, so it cannot be refunded.`,
      ptBR: `O pagamento ${id} tem um chargeback, então não pode ser estornado.`,
    });
  return sale;
}
