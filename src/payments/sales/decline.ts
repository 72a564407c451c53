import type { Moment } from '../../platform/db/transaction.ts';
import { plus } from '../../platform/time.ts';
import type { Payment } from '../payment.ts';
import type { SalesNews } from './apply-sales.ts';

/**
 * Keeps what a denial says about trying again. A query may say less than the sale's own answer, so it replaces
 * nothing. A wait counts from when Vigia learns of it, which is never before the denial.
 */
export function recordDecline(payment: Payment, { sales, why }: SalesNews, { now }: Moment): Payment {
  const { declineCode, retryIn } = sales.find(({ status }) => status === 'denied') ?? {};
  if (!declineCode || (payment.declineCode && why.cause === 'found')) return payment;
  return { ...payment, declineCode, retryAfter: retryIn ? plus(now, retryIn) : null };
}
