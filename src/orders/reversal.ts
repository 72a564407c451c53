import { isPaid, newest } from './merge.ts';
import type { StoredOrder } from './order.ts';

/** What PIED has taken back: the order itself, or a payment that it had shown. */
export type Reversal = 'removed' | 'unpaid';

export function reversalOf({ facts }: Pick<StoredOrder, 'facts'>): Reversal | null {
  if (!facts) return null;
  if (newest(facts).value.removed) return 'removed';
  return facts.firstSeenPaid && !isPaid(facts) ? 'unpaid' : null;
}

/** Whether sending the order would overrule PIED, which shows it as removed or as not paid. */
export function overrulesPied(order: StoredOrder): boolean {
  return order.facts !== null && (reversalOf(order) !== null || !isPaid(order.facts));
}
