import { isDeepStrictEqual as same } from 'node:util';
import type { OrderChange } from '../cases/kinds.ts';
import { type Content, isFull } from '../core/observation.ts';
import { type Facts, isPaid, newest } from './merge.ts';

/** An order as it stood when the ERP got it, or refused it. */
export interface Baseline {
  content: Content;
  paid: boolean;
}

export function baselineOf(facts: Facts): Baseline {
  return { content: newest(facts).value, paid: isPaid(facts) };
}

/** Compares like with like: what a thin observation does not say has not changed. */
export function changesBetween(before: Baseline, after: Baseline): OrderChange[] {
  const [old, current] = [before.content, after.content];
  const changed: Record<OrderChange, boolean> = {
    amount: differ(old.totalCents, current.totalCents),
    items: itemsDiffer(old, current),
    payment: (before.paid && !after.paid) || differ(old.payment?.type, current.payment?.type),
    removed: !old.removed && current.removed,
  };
  return (Object.keys(changed) as OrderChange[]).filter((change) => changed[change]);
}

/** Whether the ERP, having refused `before`, would now be told something else. */
export function isWorthResending(before: Baseline, after: Baseline): boolean {
  const [old, current] = [before.content, after.content];
  if (isFull(old) && !isFull(current)) return false;
  return !same(whatTheErpSees(old), whatTheErpSees(current));
}

function whatTheErpSees(content: Content): object {
  return { ...content, name: null, items: lines(content, true) };
}

function differ<T>(a: T | null | undefined, b: T | null | undefined): boolean {
  return a !== null && a !== undefined && b !== null && b !== undefined && a !== b;
}

function itemsDiffer(a: Content, b: Content): boolean {
  if (a.items.length === 0 || b.items.length === 0) return false;
  if (isFull(a) === isFull(b)) return !same(lines(a), lines(b));
  return !same(quantities(a), quantities(b));
}

function lines({ items }: Content, withNames = false): string[] {
  return items
    .map(({ sku, name, quantity, unitCents, totalCents }) =>
      JSON.stringify([sku ?? name, withNames && name, quantity, unitCents, totalCents]),
    )
    .sort();
}

function quantities({ items }: Content): number[] {
  return items.map(({ quantity }) => quantity ?? 0).sort((a, b) => a - b);
}
