import { type Content, type Item, isFull, isNamed, type Party } from '../ports/observation.ts';
import { type Facts, newest, newestFull } from './merge.ts';
import type { StoredOrder } from './order.ts';

/** What a thin order lacks. */
export type Lack = 'customer' | 'items' | 'skus';

/** The newest content. A thin webhook only leaves things out, so what it leaves out stands as last seen. */
export function knownContent(facts: Facts, baseline: StoredOrder['baseline']): Content {
  // The first release kept no full observation beside a thin one, only what it had sent.
  return contentOver(facts, newestFull(facts)?.value ?? baseline?.content);
}

/** Nothing, for an order that PIED has not shown. */
export function contentOf({ facts, baseline }: StoredOrder): Content | undefined {
  return facts ? knownContent(facts, baseline) : undefined;
}

export function contentOver(facts: Facts, earlier: Content | undefined): Content {
  const { value, full, source } = newest(facts);
  if (full || source !== 'webhook' || !earlier) return value;
  const totalCents = value.totalCents ?? earlier.totalCents;
  const adjustmentCents = value.adjustmentCents ?? earlier.adjustmentCents;
  return {
    ...(adjustmentCents && { adjustmentCents }),
    name: value.name ?? earlier.name,
    removed: value.removed,
    totalCents,
    customer: completed(value.customer, earlier.customer),
    installer: completed(value.installer, earlier.installer),
    items: completedItems(value.items, earlier.items, totalCents === earlier.totalCents),
    freight: value.freight
      ? { ...value.freight, address: value.freight.address ?? earlier.freight?.address ?? null }
      : earlier.freight,
    payment: value.payment ?? earlier.payment,
  };
}

/** Another party takes nothing from the one before. */
function completed(party: Party | null, earlier: Party | null): Party | null {
  if (!party || !earlier) return party ?? earlier;
  const isSame = (['name', 'taxId'] as const).every(
    (field) => (party[field] ?? earlier[field]) === earlier[field],
  );
  const stated = Object.entries(party).filter(([, value]) => value !== null);
  return isSame ? { ...earlier, ...Object.fromEntries(stated) } : party;
}

/** A product is known by its name. Its price is known only while no quantity has changed, nor the total. */
function completedItems(thin: Item[], earlier: Item[], isTotalSame: boolean): Item[] {
  if (thin.length === 0) return earlier;
  if (thin.some(({ sku }) => sku !== null)) return thin;
  const linesOf = (items: Item[]): string =>
    items
      .map(({ name, quantity }) => JSON.stringify([name, quantity]))
      .sort()
      .join();
  if (isTotalSame && linesOf(thin) === linesOf(earlier)) return earlier;
  // A name that several products share tells nothing.
  const skus = new Map<string | null, string | null>();
  for (const { name, sku } of earlier) skus.set(name, skus.has(name) && skus.get(name) !== sku ? null : sku);
  const named = thin.map((item) => ({ ...item, sku: skus.get(item.name) ?? null }));
  return named.every(({ sku }) => sku !== null) ? named : thin;
}

/** All that a webhook's items can be compared by: their names need not be those of a listing. */
export function quantitiesOf(items: readonly Item[]): string {
  return items
    .map(({ quantity }) => quantity ?? 0)
    .sort((a, b) => a - b)
    .join();
}

/** What keeps content from being full. */
function lacksOf(content: Content): Lack[] {
  if (isFull(content)) return [];
  const { customer, items } = content;
  const lacks: Record<Lack, boolean> = {
    customer: !isNamed(customer),
    items: items.length === 0,
    skus: items.length > 0 && items.every(({ sku }) => sku === null),
  };
  return (Object.keys(lacks) as Lack[]).filter((lack) => lacks[lack]);
}

export function lacksIn(order: StoredOrder): Lack[] {
  const content = contentOf(order);
  return content ? lacksOf(content) : [];
}
