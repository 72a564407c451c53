import type { Nudge } from '../../queues/producer.ts';
import { SECOND } from '../platform/time.ts';
import type { Sale, StoredPayment } from './payment.ts';

// BullMQ's priorities end at 2,097,151. Seconds wrap around in this every 23 days, and misorder one half hour.
const AGES = 2_000_000;

export type DueWork = Pick<StoredPayment, 'id' | 'state' | 'dueAt' | 'acceptedAt'>;

/** A call in flight needs no job: should its worker die, the clock finds the lease run out. */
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

export function voidNudge({
  paymentId,
  id,
  voidDueAt,
}: Pick<Sale, 'paymentId' | 'id' | 'voidDueAt'>): Nudge[] {
  return voidDueAt
    ? [
        {
          queue: 'refund',
          name: `payment ${paymentId} sale ${id}`,
          data: { id: paymentId, saleId: id },
          dueAt: voidDueAt,
        },
      ]
    : [];
}
