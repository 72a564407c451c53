import type { Selectable } from 'kysely';
import type { Settings } from '../../platform/config/settings.ts';
import type { ProofOrdersTable } from '../../platform/db/tables.ts';
import { isIn } from '../../platform/rows/states.ts';
import { plus } from '../../platform/time.ts';
import type { Found } from '../../ports/erp.ts';
import { isBacklog } from '../merge.ts';
import type { StoredOrder } from '../order.ts';
import { awaitsReadBack } from '../order.ts';
import { reversalOf } from '../reversal.ts';

// Where one order stands, given what PIED and the ERP showed to a check. These rules are pure.

export type OrderResult = Pick<
  Selectable<ProofOrdersTable>,
  'place' | 'kind' | 'lacks' | 'piedCents' | 'erpCents' | 'copies'
>;

export type OrderDifferenceKind = NonNullable<OrderResult['kind']>;

export interface Evidence {
  /** What the ERP has under the order's code, or why that is not known. */
  sale: Found | { kind: 'not-found' } | { kind: 'lacking'; lacks: 'erp-lookup' | 'erp-answer' };
  /** The ERP may have gained an order since then. */
  asOf: Date;
  /** PIED should have listed it, and did not. */
  isUnlisted: boolean;
}

/** It was paid before Vigia was looking, on a day that nobody knows, and Vigia has never queued it. */
export function isLeftToBacklog({ facts, dueSince, call }: StoredOrder): boolean {
  return facts !== null && isBacklog(facts) && dueSince === null && call.id === null;
}

export function judgeOrder(order: StoredOrder, evidence: Evidence, settings: Settings): OrderResult {
  const { sale } = evidence;
  const found = sale.kind === 'found' ? sale : undefined;
  const amounts = {
    piedCents: order.totalCents,
    erpCents: sale.kind === 'not-found' ? 0 : (found?.totalCents ?? null),
    copies: sale.kind === 'not-found' ? 0 : (found?.copies ?? null),
  };
  const placed = isLeftToBacklog(order) ? at('backlog') : placeOf(order, evidence, settings);
  return { ...amounts, ...placed };
}

type Placed = Pick<OrderResult, 'place' | 'kind' | 'lacks'>;

const at = (place: Placed['place'], lacks: Placed['lacks'] = null): Placed => ({ place, kind: null, lacks });

const differing = (kind: OrderDifferenceKind): Placed => ({ place: 'differing', kind, lacks: null });

/** For an order that is still on its way. */
export const ON_ITS_WAY = at('waiting', 'delivery');

function placeOf(order: StoredOrder, { sale, asOf, isUnlisted }: Evidence, settings: Settings): Placed {
  const isTakenBack = isUnlisted || reversalOf(order) !== null;
  if (sale.kind === 'found' && !sale.cancelled)
    return isTakenBack ? differing('no-longer-paid') : compare(order, sale);

  // The ERP has no sale that stands, or cannot be asked.
  const mayBeThere = sale.kind === 'lacking' && isIn(order, 'delivered', 'sending', 'ambiguous', 'escalated');
  if (isTakenBack && mayBeThere)
    return order.state === 'delivered' ? differing('no-longer-paid') : at('waiting', sale.lacks);
  if (isTakenBack || order.state === 'dismissed') return at('dismissed');
  if (sale.kind === 'found') return differing('cancelled');
  if (order.state !== 'delivered')
    return order.openCase || order.state === 'captured' ? differing('not-sent') : ON_ITS_WAY;
  if (order.missingSince) return differing('missing');
  if (sale.kind === 'lacking') return at('waiting', sale.lacks);
  // The ERP's index may lag, and an operator marks an order before typing it in.
  const isDueBy = plus(
    order.deliveredAt as Date,
    order.deliveredBy === 'operator' ? settings.timings.stuckAfter : 0,
  );
  return awaitsReadBack(order) || isDueBy > asOf ? ON_ITS_WAY : differing('missing');
}

function compare({ totalCents }: StoredOrder, sale: Found): Placed {
  if ((sale.copies ?? 1) > 1) return differing('duplicate');
  if (sale.totalCents === undefined) return at('inErp', 'erp-totals');
  return sale.totalCents === totalCents ? at('inErp') : differing('total');
}
