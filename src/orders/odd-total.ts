import type { Content, Item } from '../ports/observation.ts';
import { contentOf } from './known-content.ts';
import type { StoredOrder } from './order.ts';

export interface OddTotal {
  totalCents: number;
  itemsCents: number;
}

// The ERP takes no corrections, so a total that lost its decimal point, or was left at zero, must not go unasked.

const TOLERATED_SHARE = 1 / 4;

/** The order's total and its items' sum, if they are too far apart and no operator has accepted that total. */
export function oddTotalOf(order: StoredOrder): OddTotal | undefined {
  const content = contentOf(order);
  if (!content || content.totalCents === null || content.totalCents === order.acceptedTotalCents)
    return undefined;
  const itemsCents = content.items.reduce((sum, item) => sum + (centsOf(item) ?? 0), 0);
  const amounts = { totalCents: content.totalCents, itemsCents };
  return itemsCents <= 0 || isExplained(amounts, content) ? undefined : amounts;
}

/** PIED does not say how its amounts add up, so the freight and the adjustment may each be in the total or not. */
function isExplained({ totalCents, itemsCents }: OddTotal, content: Content): boolean {
  const [freight, adjustment] = [content.freight?.priceCents ?? 0, content.adjustmentCents ?? 0];
  const sums = [0, freight, adjustment, freight + adjustment].map((added) => itemsCents + added);
  const fits = (cents: number): boolean =>
    sums.some((sum) => Math.abs(cents - sum) <= itemsCents * TOLERATED_SHARE);
  // An item with no price may account for any excess, but hardly for that of a lost decimal point.
  const hasUnpriced = content.items.some((item) => centsOf(item) === null);
  return fits(totalCents) || (hasUnpriced && totalCents > Math.min(...sums) && !fits(totalCents / 100));
}

export function centsOf({ totalCents, unitCents, quantity }: Item): number | null {
  return totalCents ?? (unitCents === null || quantity === null ? null : Math.round(unitCents * quantity));
}
