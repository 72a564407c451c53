import type { Nudge } from '../../queues/producer.ts';
import { SECOND } from '../platform/time.ts';
import type { ForgottenSale } from './forgotten/sale.ts';
import type { Refund, StoredPayment } from './payment.ts';

// BullMQ's priorities end at 2,097,151. A priority is the second of acceptance modulo this, so the order is
// wrong for half an hour every 23 days.
const AGES = 2_000_000;

export type DueWork = Pick<StoredPayment, 'id' | 'state' | 'dueAt' | 'acceptedAt'>;

/** A call in flight needs no job: should its worker die, the deadline job finds its lease run out. */
export function callNudge(payment: DueWork): Nudge[] {
  const { id, state, dueAt } = payment;
  if (!dueAt || state === 'authorizing') return [];
  const job = { name: `payment ${id}`, data: { id }, dueAt };
  return [
    state === 'pending'
      ? { queue: 'authorize', ...job }
      : { queue: 'cielo-inquire', ...job, priority: priorityOf(payment) },
  ];
}

/** Ambiguous payments go first, oldest first; then money owed or unknown; then what is only watched. */
function priorityOf({ state, acceptedAt }: DueWork): number {
  if (state === 'ambiguous') return 1 + (Math.floor(acceptedAt.getTime() / SECOND) % AGES);
  return AGES + (state === 'refunding' ? 1 : state === 'escalated' ? 2 : 3);
}

export function noticeNudge({ saleId, dueAt }: { saleId: string; dueAt: Date }): Nudge {
  return {
    queue: 'cielo-inquire',
    name: `notification ${saleId}`,
    data: { noticeOf: saleId },
    dueAt,
    priority: AGES + 3,
  };
}

export function forgottenNudge({ paymentId, dueAt }: Pick<ForgottenSale, 'paymentId' | 'dueAt'>): Nudge[] {
  const job = {
    name: `forgotten payment ${paymentId}`,
    data: { forgottenId: paymentId },
    priority: AGES + 3,
  };
  return dueAt ? [{ queue: 'cielo-inquire', ...job, dueAt }] : [];
}

export function voidNudge({
  paymentId: id,
  saleId,
  dueAt,
}: Pick<Refund, 'paymentId' | 'saleId' | 'dueAt'>): Nudge[] {
  return dueAt
    ? [{ queue: 'refund', name: `payment ${id} sale ${saleId}`, data: { id, saleId }, dueAt }]
    : [];
}
