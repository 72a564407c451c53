import type { CaseRecords } from '../../cases/pages/cards.tsx';
import type { Case } from '../../cases/queries.ts';
import type { Moment } from '../../platform/db/transaction.ts';
import { ORDER_STRANDED } from '../cases/stranded.ts';
import { ORDER_STUCK } from '../cases/stuck.ts';
import { type StoredOrder, withNoSteps } from '../order.ts';
import { findOrders } from '../queries.ts';
import { reversalOf } from '../reversal.ts';
import { caseOf, ORDER_STATE_CASES } from '../state-case.ts';
import { orderButtons } from './buttons.ts';

export const ordersOfCases: CaseRecords = async (db, visit, cases) => {
  const own = cases.filter(({ kind }) => kind.name in ORDER_STATE_CASES);
  const orders = await findOrders(
    db,
    own.map(({ subject }) => subject),
  );
  return own.flatMap((found) => {
    const order = orders.find(({ code }) => code === found.subject);
    if (!order) return [];
    return {
      caseId: found.id,
      actions: orderButtons(visit, order),
      details: detailsNow(found, order, visit),
    };
  });
};

// A case stores its facts as they were. A reversal, and why an order is stranded or late, can have changed since.
function detailsNow({ kind, details }: Case, order: StoredOrder, moment: Moment): object {
  const { openCase } = order;
  if (openCase !== kind.name) return details;
  if (kind !== ORDER_STRANDED && kind !== ORDER_STUCK) return { ...details, reversal: reversalOf(order) };
  const current = caseOf(withNoSteps(order), openCase, moment).details;
  return 'why' in current && current.why ? { ...details, ...current } : details;
}
