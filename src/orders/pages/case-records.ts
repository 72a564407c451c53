import type { CaseKind } from '../../cases/kind.ts';
import type { CaseRecords } from '../../cases/pages/cards.tsx';
import type { Case } from '../../cases/queries.ts';
import type { Moment } from '../../platform/db/transaction.ts';
import type { Button } from '../../ui/actions.tsx';
import { buttonsOf } from '../../ui/standing.tsx';
import { ORDER_CHANGED } from '../cases/changed.ts';
import { ORDER_DUPLICATE } from '../cases/duplicate.ts';
import { ORDER_STRANDED } from '../cases/stranded.ts';
import { ORDER_STUCK } from '../cases/stuck.ts';
import { orderPage } from '../labels.ts';
import { type StoredOrder, withNoSteps } from '../order.ts';
import { findOutlines } from '../queries.ts';
import { reversalOf } from '../reversal.ts';
import type { OrderStanding } from '../standing.ts';
import { standingOf } from '../standing.ts';
import { caseOf, ORDER_STATE_CASES } from '../state-case.ts';

/** These tell of something that happened to an order, and so have its standing and not its buttons. */
const INCIDENTS: CaseKind[] = [ORDER_CHANGED, ORDER_DUPLICATE];

export const ordersOfCases: CaseRecords = async (db, visit, cases) => {
  const own = cases.filter(({ kind }) => kind.name in ORDER_STATE_CASES || INCIDENTS.includes(kind));
  const orders = await findOutlines(
    db,
    own.map(({ subject }) => subject),
  );
  return own.flatMap((found) => {
    const order = orders.find(({ code }) => code === found.subject);
    if (!order) return [];
    const standing = standingOf(visit, order, visit);
    return {
      caseId: found.id,
      standing,
      ...(!INCIDENTS.includes(found.kind) && { actions: orderButtons(standing, order) }),
      details: detailsNow(found, order, visit),
    };
  });
};

export function orderButtons(standing: OrderStanding, { code, version }: StoredOrder): Button[] {
  return buttonsOf(standing, { page: orderPage(code), version, role: 'orders' });
}

// A case stores its facts as they were. A reversal, and why an order is stranded or late, can have changed since.
function detailsNow({ kind, details }: Case, order: StoredOrder, moment: Moment): object {
  const { openCase } = order;
  if (openCase !== kind.name) return details;
  if (kind !== ORDER_STRANDED && kind !== ORDER_STUCK) return { ...details, reversal: reversalOf(order) };
  const current = caseOf(withNoSteps(order), openCase, moment).details;
  return 'why' in current && current.why ? { ...details, ...current } : details;
}
