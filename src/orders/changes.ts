import { isDeepStrictEqual as same } from 'node:util';
import type { Party } from '../ports/observation.ts';
import { type Address, type Content, type Item, isFull } from '../ports/observation.ts';
import type { ChangeDetails } from './cases/changed.ts';
import { knownContent, quantitiesOf } from './known-content.ts';
import { type Facts, isPaid, newest } from './merge.ts';

/** What can change in a delivered order. `address` is where the goods go. */
export interface ChangedValues {
  amount: number | null;
  items: Item[];
  customer: string;
  address: string;
  payment: { paid: boolean; type: string | null };
  removed: boolean;
}

export type OrderChange = keyof ChangedValues;

/** The values that changed, as they stood before or after. Those that are personal belong to the party then `billed`. */
export interface Side extends Partial<ChangedValues> {
  billed?: Partial<Party> | null;
  /** In a brief: how many differing items it leaves out. */
  moreItems?: number;
}

/** An order as it stood when the ERP got it, or refused it. */
export interface Baseline {
  content: Content;
  paid: boolean;
}

export function baselineOf(facts: Facts, earlier: Baseline | null): Baseline {
  return { content: knownContent(facts, earlier), paid: isPaid(facts) };
}

/** Compares like with like: what a thin observation does not say has not changed. */
export function changesBetween(before: Baseline, after: Baseline): OrderChange[] {
  const [old, current] = [before.content, after.content];
  const changed: Record<OrderChange, boolean> = {
    amount: differ(old.totalCents, current.totalCents),
    items: itemsDiffer(old, current),
    customer: (['name', 'taxId'] as const).some((field) =>
      differ(plain(old.customer?.[field]), plain(current.customer?.[field])),
    ),
    address: differ(placeOf(destinationOf(old)), placeOf(destinationOf(current))),
    payment: (before.paid && !after.paid) || differ(old.payment?.type, current.payment?.type),
    removed: !old.removed && current.removed,
  };
  return (Object.keys(changed) as OrderChange[]).filter((change) => changed[change]);
}

/** What a person needs to correct the order in the ERP. */
export function detailsOf(changes: OrderChange[], before: Baseline, after: Baseline): ChangeDetails {
  const sideOf = (baseline: Baseline): Side => ({
    ...Object.fromEntries(changes.map((change) => [change, valuesOf(baseline)[change]])),
    billed: baseline.content.customer,
  });
  return { changes, before: sideOf(before), after: sideOf(after) };
}

function valuesOf({ content, paid }: Baseline): ChangedValues {
  const { totalCents, items, customer, payment, removed } = content;
  return {
    amount: totalCents,
    items,
    customer: [customer?.name, customer?.taxId].filter(Boolean).join(', '),
    address: partsOf(destinationOf(content)).filter(Boolean).join(', '),
    payment: { paid, type: payment?.type ?? null },
    removed,
  };
}

/** Whether the ERP, having refused that, would now be told something else. A thin webhook is fetched first. */
export function isWorthResending(refused: Baseline, facts: Facts): boolean {
  if (isFull(refused.content) && !newest(facts).full) return false;
  return !same(whatTheErpSees(refused.content), whatTheErpSees(knownContent(facts, refused)));
}

function whatTheErpSees(content: Content): object {
  return {
    ...content,
    name: null,
    adjustmentCents: 0,
    items: content.items.map((item) => JSON.stringify(item)).sort(),
  };
}

function differ<T>(a: T | null | undefined, b: T | null | undefined): boolean {
  return a !== null && a !== undefined && b !== null && b !== undefined && a !== b;
}

/** Letter case, accents, punctuation and the zeros that a number loses make no difference. */
function plain(text: string | null | undefined): string | undefined {
  return (
    text
      ?.normalize('NFD')
      .replace(/[^\p{L}\p{N}]/gu, '')
      .replace(/^0+/, '')
      .toLowerCase() || undefined
  );
}

/** Where the goods go. */
function destinationOf({ freight, customer }: Content): Address | null | undefined {
  return placeOf(freight?.address) ? freight?.address : customer?.address;
}

function partsOf(address: Address | null | undefined): (string | null)[] {
  if (!address) return [];
  const { street, number, complement, district, city, state, postalCode } = address;
  return [street, number, complement, district, city, state, postalCode];
}

function placeOf(address: Address | null | undefined): string | undefined {
  return partsOf(address).map(plain).filter(Boolean).join() || undefined;
}

function itemsDiffer(a: Content, b: Content): boolean {
  if (a.items.length === 0 || b.items.length === 0) return false;
  if (quantitiesOf(a.items) !== quantitiesOf(b.items)) return true;
  if (isFull(a) !== isFull(b)) return false;
  const others = sorted(b.items);
  return sorted(a.items).some((item, index) => {
    const other = others[index] as Item;
    return (
      productOf(item) !== productOf(other) ||
      (['quantity', 'unitCents', 'totalCents'] as const).some((field) => differ(item[field], other[field]))
    );
  });
}

const productOf = ({ sku, name }: Item): string | null => sku ?? name;

function sorted(items: readonly Item[]): Item[] {
  const keyOf = (item: Item): string =>
    JSON.stringify([productOf(item), item.quantity, item.unitCents, item.totalCents]);
  return items.toSorted((a, b) => keyOf(a).localeCompare(keyOf(b)));
}
