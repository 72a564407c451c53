import type { Item } from '../ports/observation.ts';
import { contentsOf } from './erased.ts';
import { knownContent } from './known-content.ts';
import { type Facts, newest } from './merge.ts';
import { centsOf } from './odd-total.ts';
import type { StoredOrder } from './order.ts';

// An order of 5,000 items takes megabytes, and a list or a card shows one line of it.

/** Among all the stored versions of an order. Up to this many, its facts are small enough to be read whole. */
const FEW_ITEMS = 200;

/** Facts that give the same standing, parties and total, with the items summed up. Null for an order with few. */
export function outlineOf(order: StoredOrder): Facts | null {
  const { facts, baseline } = order;
  if (!facts || contentsOf(order).reduce((sum, { items }) => sum + items.length, 0) <= FEW_ITEMS) return null;
  const content = knownContent(facts, baseline);
  const { lastFull: _lastFull, ...others } = facts;
  const claim = { ...newest(facts), value: { ...content, items: summedUp(content.items) } };
  return { ...others, content: { ...facts.content, claims: [claim] } };
}

/** A standing asks only what the items add up to, whether one has no price, and whether one has a code. */
function summedUp(items: readonly Item[]): Item[] {
  const sku = items.find((item) => item.sku !== null)?.sku ?? null;
  const prices = items.map(centsOf).filter((cents) => cents !== null);
  const totals = [
    ...(prices.length > 0 ? [prices.reduce((sum, cents) => sum + cents)] : []),
    ...(prices.length < items.length ? [null] : []),
  ];
  return totals.map((totalCents) => ({ sku, name: null, quantity: null, unitCents: null, totalCents }));
}
