import type { Selectable } from 'kysely';
import { EVERYONE, erasedRoles, partyIn } from '../orders/erased.ts';
import type { StoredOrder } from '../orders/order.ts';
import { findOrders } from '../orders/queries.ts';
import { changeOrders, ensureOrders, lockOrders } from '../orders/store.ts';
import { inBatches } from '../platform/batches.ts';
import type { ErasuresTable } from '../platform/db/tables.ts';
import type { Tx } from '../platform/db/transaction.ts';
import { recordDeed } from '../platform/history/audit.ts';
import { recordEntries } from '../platform/journal/journal.ts';
import type { Replay } from '../ports/feature.ts';
import { isNamed, ROLES } from '../ports/observation.ts';
import { eraseLockedOrders, erasePayments, eraseUnmergedEvents, resetSearchTerms } from './erase-records.ts';
import type { Holdings } from './find.ts';
import type { Details, IsTheirs } from './person.ts';
import { realTaxId } from './person.ts';

// The journal cannot say who a person was. It says which records were erased, and whose details each order kept.

interface ErasureEntry extends Pick<Holdings, 'keptEventIds' | 'otherEventIds' | 'staleTerms'> {
  erasure: Selectable<ErasuresTable>;
  orders: Pick<StoredOrder, 'code' | 'erasedAt' | 'keptParty'>[];
}

/** Once the records are erased, in the same transaction. */
export async function recordErasure(
  tx: Tx,
  erasure: ErasureEntry['erasure'],
  holdings: Holdings,
): Promise<void> {
  const { keptEventIds, otherEventIds, staleTerms } = holdings;
  const orders = (await findOrders(tx.db, erasure.orders)).map(({ code, erasedAt, keptParty }) => ({
    code,
    erasedAt,
    keptParty,
  }));
  const data: ErasureEntry = { erasure, orders, keptEventIds, otherEventIds, staleTerms };
  await recordEntries(tx, [{ kind: 'erasure', subject: erasure.id, data }]);
}

export const erasuresReplay: Replay = {
  kinds: ['erasure'],
  async putBack(tx, entries) {
    for (const { at, data } of entries) await eraseAgain({ ...tx, now: at }, data as ErasureEntry);
  },
};

async function eraseAgain(tx: Tx, entry: ErasureEntry): Promise<void> {
  const { erasure, keptEventIds } = entry;
  for (const some of inBatches(erasure.payments, 200)) await erasePayments(tx, some);
  // The journal has no entry for an unpaid order. If the copy lacks one, the next poll must still find it erased.
  await ensureOrders(tx, erasure.orders);
  for (const { code, erasedAt, keptParty } of entry.orders) {
    const [order] = await changeOrders(tx, await lockOrders(tx, [code]), (stored) => ({
      ...stored,
      erasedAt,
      keptParty,
    }));
    if (order) await eraseLockedOrders(tx, [order], isNoKeptParty(order), keptEventIds);
  }
  await resetSearchTerms(tx, await findOrders(tx.db, entry.staleTerms));
  await eraseUnmergedEvents(tx, entry.otherEventIds);
  await tx.db
    .insertInto('erasures')
    .values(erasure)
    .onConflict((conflict) => conflict.doNothing())
    .execute();
  const subject = [...erasure.orders, ...erasure.payments].join(', ') || '—';
  await recordDeed(tx, { entity: 'privacy', action: 'erase-person', subject, operator: erasure.operator });
}

/** Whoever is not a party that the order kept may be the person, so a former party goes too. */
function isNoKeptParty(order: StoredOrder): IsTheirs {
  const kept = ROLES.filter((role) => !erasedRoles(order).includes(role)).map((role) => partyIn(order, role));
  if (kept.length === 0) return EVERYONE;
  const keyOf = (party: Details | null | undefined): string => realTaxId(party?.taxId) ?? party?.name ?? '';
  return (party) => isNamed(party ?? null) && !kept.some((each) => keyOf(each) === keyOf(party));
}
