import type { Item } from '../ports/observation.ts';
import type { Side } from './changes.ts';

// What a case shows of the changes to a delivered order. These rules are pure.

export interface Sides {
  before: Side;
  after: Side;
}

export const ITEMS_SHOWN = 10;

/** Several changes as one, given oldest first. The ERP still holds what stood before the first. */
export function briefOf(changes: readonly Sides[]): Sides {
  const joined = (sides: Side[]): Side => {
    const { billed: _billed, ...values } = Object.assign({}, ...sides) as Side;
    return values;
  };
  const before = joined(changes.map((change) => change.before).toReversed());
  const after = joined(changes.map((change) => change.after));
  return { before: withOwnItems(before, after), after: withOwnItems(after, before) };
}

/** Keeps the first few of the items that the other side lacks, and counts the rest. Doing so again changes nothing. */
function withOwnItems(side: Side, other: Side): Side {
  if (!side.items) return side;
  const comparable = comparing([...side.items, ...(other.items ?? [])]);
  const unmatched = new Map<string, number>();
  for (const key of (other.items ?? []).map((item) => JSON.stringify(comparable(item))))
    unmatched.set(key, (unmatched.get(key) ?? 0) + 1);
  const own = side.items.map(comparable).filter((item) => {
    const key = JSON.stringify(item);
    const twins = unmatched.get(key) ?? 0;
    unmatched.set(key, twins - 1);
    return twins <= 0;
  });
  const moreItems = (side.moreItems ?? 0) + Math.max(0, own.length - ITEMS_SHOWN);
  return { ...side, items: own.slice(0, ITEMS_SHOWN), moreItems };
}

/** A webhook gives no codes or prices, so items are told apart only by what all of them have. */
function comparing(all: readonly Item[]): (item: Item) => Item {
  const allHave = (field: keyof Item): boolean => all.every((item) => item[field] !== null);
  const [withSku, withUnit, withTotal] = [allHave('sku'), allHave('unitCents'), allHave('totalCents')];
  return ({ sku, name, quantity, unitCents, totalCents }) => ({
    sku: withSku ? sku : null,
    name: withSku ? null : (name ?? sku),
    quantity: quantity ?? 0,
    unitCents: withUnit ? unitCents : null,
    totalCents: withTotal ? totalCents : null,
  });
}

/** Only the first and the last change of each value show, so an order that keeps changing needs no others. */
export function changesThatShow<Change extends Sides>(changes: readonly Change[]): Change[] {
  const values = new Set(changes.flatMap(({ before }) => Object.keys(before)));
  const shown = [...values].flatMap((value) => {
    const changesIt = ({ before }: Change): boolean => value in before;
    return [changes.find(changesIt), changes.findLast(changesIt)];
  });
  return changes.filter((change) => shown.includes(change));
}
