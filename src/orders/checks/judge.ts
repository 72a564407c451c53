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
import type { Check } from './store.ts';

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

export interface Compared {
  /** As it was read before the ERP was asked. */
  order: StoredOrder;
  evidence: Evidence;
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

function isTakenBack(order: StoredOrder, { isUnlisted }: Evidence): boolean {
  return isUnlisted || reversalOf(order) !== null;
}

function placeOf(order: StoredOrder, evidence: Evidence, settings: Settings): Placed {
  const { sale, asOf } = evidence;
  if (sale.kind === 'found' && !sale.cancelled)
    return isTakenBack(order, evidence) ? differing('no-longer-paid') : compare(order, sale);

  // The ERP has no sale that stands, or cannot be asked.
  const mayBeThere = sale.kind === 'lacking' && isIn(order, 'delivered', 'sending', 'ambiguous', 'escalated');
  if (isTakenBack(order, evidence)) return mayBeThere ? at('waiting', sale.lacks) : at('dismissed');
  if (order.state === 'dismissed') return at('dismissed');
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

/**
 * Whether what an export showed outlasts a lookup that says less, or the other way round. A lookup that counts no
 * copies, for example, must not pass an order that an export has shown twice.
 */
export function isStillBest(
  earlier: Selectable<ProofOrdersTable>,
  judged: OrderResult,
  { order, evidence }: Compared,
  check: Pick<Check, 'hasList' | 'operator'>,
): boolean {
  const isOutOfDate =
    earlier.piedCents !== order.totalCents ||
    (order.deliveredAt !== null && order.deliveredAt > earlier.checkedAt) ||
    isTakenBack(order, evidence) !== (earlier.place === 'dismissed' || earlier.kind === 'no-longer-paid');
  if (earlier.isFromList === check.hasList || earlier.lacks || isOutOfDate) return false;

  const { sale } = evidence;
  const wasCancelled = earlier.kind === 'cancelled' || (earlier.place === 'dismissed' && earlier.erpCents);
  if (sale.kind === 'found' && wasCancelled) return sale.cancelled === undefined;
  if (sale.kind === 'found' && earlier.kind === 'duplicate') return sale.copies === undefined;
  // The morning check has no export, and must not blank what a person proved with one.
  return !check.operator && judged.lacks !== null && (sale.kind === 'lacking' || earlier.kind !== 'missing');
}
