import type { Observation } from '../core/observation.ts';
import type { Tx } from '../platform/transaction.ts';
import { observe } from './settle.ts';
import { changeOrders, ensureOrders } from './store.ts';

/** Merges observations into their orders. Doing so twice changes nothing more. */
export async function upsertOrders(tx: Tx, observations: readonly Observation[]): Promise<void> {
  const byCode = new Map<string, Observation[]>();
  for (const observation of observations) {
    byCode.set(observation.code, [...(byCode.get(observation.code) ?? []), observation]);
  }
  if (byCode.size === 0) return;
  const codes = [...byCode.keys()];
  await ensureOrders(tx, codes);
  await changeOrders(tx, codes, (order) => observe(order, byCode.get(order.code) ?? [], tx));
}
