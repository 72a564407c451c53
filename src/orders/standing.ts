import type { Moment } from '../platform/db/transaction.ts';
import type { Name, Tone } from '../platform/history/labels.ts';
import type { Language } from '../platform/language.ts';
import type { Standing } from '../platform/rows/standing.ts';
import { isPaidAfterErasure } from './erased.ts';
import { gateDecisionOf, strandedReason, waitsFor } from './gate.ts';
import { isBacklog } from './merge.ts';
import { type OrderActionName, offersOf } from './offers.ts';
import { deliveryTimeOf, type StoredOrder } from './order.ts';
import { doubtOf, truthOf } from './standing-words.ts';

/** Each label can follow "it is", or "ele está". */
export const ORDER_STANDINGS = {
  unseen: ['plain', 'not yet seen in PIED', 'ausente da PIED'],
  captured: ['plain', 'captured', 'capturado'],
  backlog: ['plain', 'in the old backlog', 'nas pendências antigas'],
  stranded: ['warn', 'left out of the queue', 'fora da fila'],
  'paid-after-erasure': ['bad', 'paid after its erasure', 'pago depois de apagado'],
  queued: ['busy', 'queued', 'na fila'],
  incomplete: ['warn', 'queued, and incomplete', 'na fila, e incompleto'],
  'odd-total': ['warn', 'queued, with an odd total', 'na fila, com total estranho'],
  sending: ['busy', 'sending', 'em envio'],
  ambiguous: ['warn', 'ambiguous', 'ambíguo'],
  escalated: ['bad', 'escalated', 'escalado'],
  'other-sale': ['bad', 'blocked by another sale', 'barrado por outra venda'],
  rejected: ['bad', 'rejected', 'recusado'],
  delivered: ['good', 'delivered', 'entregue'],
  found: ['good', 'already in the ERP', 'já no ERP'],
  marked: ['good', 'marked as entered', 'marcado como digitado'],
  missing: ['bad', 'missing from the ERP', 'ausente do ERP'],
  duplicate: ['bad', 'perhaps in the ERP twice', 'talvez duplicado no ERP'],
  differs: ['bad', 'different in the ERP', 'diferente no ERP'],
  changed: ['warn', 'out of date in the ERP', 'desatualizado no ERP'],
  dismissed: ['plain', 'dismissed', 'descartado'],
} satisfies Record<string, [Tone, ...Name]>;

export type OrderStandingName = keyof typeof ORDER_STANDINGS;

export type OrderStanding = Standing<OrderStandingName, OrderActionName>;

export function standingOf(language: Language, order: StoredOrder, moment: Moment): OrderStanding {
  const name = nameOf(order, moment);
  const [tone, ...label] = ORDER_STANDINGS[name];
  return {
    name,
    label: language.say(...label),
    tone,
    truth: truthOf(language, name, order, moment),
    doubt: doubtOf(language, order, moment),
    offers: offersOf(language, order, moment.settings),
  };
}

function nameOf(order: StoredOrder, moment: Moment): OrderStandingName {
  const { state, facts } = order;
  if (state === 'delivered') return nameOfDelivered(order);
  if (state === 'escalated' && order.erpDifference) return 'other-sale';
  if (state === 'queued') {
    const cause = waitsFor(order, moment);
    return cause === 'thin' ? 'incomplete' : cause === 'odd-total' ? cause : state;
  }
  if (state !== 'captured') return state;
  if (!facts) return 'unseen';
  if (isPaidAfterErasure(order)) return 'paid-after-erasure';
  if (strandedReason(facts, gateDecisionOf(order, facts, moment))) return 'stranded';
  return order.paid && isBacklog(facts) ? 'backlog' : state;
}

/** The worst that is known. Whoever closes the case of a difference says that the ERP is right again. */
function nameOfDelivered(order: StoredOrder): OrderStandingName {
  if (order.missingSince) return 'missing';
  const trouble = (['duplicate', 'differs', 'changed'] as const).find((name) =>
    order.openKinds.includes(`order-${name}`),
  );
  if (trouble) return trouble;
  if (order.deliveredBy === 'operator') return 'marked';
  return deliveryTimeOf(order) ? 'delivered' : 'found';
}
