import type { Selectable } from 'kysely';
import type { OrdersTable } from '../platform/db/tables.ts';
import type { CauseIn, Transitions } from '../platform/rows/states.ts';

export type OrderState = Selectable<OrdersTable>['state'];

const NO_LONGER_DUE = [
  'unpaid',
  'removed',
  'payment-in-doubt',
  'no-floor',
  'no-creation-date',
  'before-floor',
  'too-old',
] as const;

// An operator says that it is in the ERP, or the ERP's success is read after the order has moved on.
const FOUND_OTHERWISE = ['mark-entered', 'late-delivery'] as const;

/**
 * Every way in which an order's state may change, with the causes that its history then shows.
 * Postgres also refuses the two that could send an order twice: `sending` from anything but `queued`,
 * and leaving `delivered` unless it was only marked, is missing, or is resent.
 */
export const ORDER_TRANSITIONS = {
  captured: {
    queued: ['transition', 'rescue', 'operator', 'enqueue'],
    ambiguous: ['database-rewound'],
    delivered: FOUND_OTHERWISE,
    dismissed: ['dismiss'],
  },
  queued: {
    captured: NO_LONGER_DUE,
    queued: ['enqueue'],
    sending: ['dispatch'],
    ambiguous: ['database-rewound'],
    escalated: ['differs'],
    rejected: ['mapping-failed', 'connector-refused'],
    delivered: ['already-there', ...FOUND_OTHERWISE],
    dismissed: ['dismiss'],
  },
  sending: {
    delivered: ['inserted', 'already-there', 'late-delivery'],
    rejected: ['rejected'],
    queued: ['never-left', 'turned-away'],
    ambiguous: ['unknown', 'worker-lost'],
  },
  ambiguous: {
    delivered: ['found', ...FOUND_OTHERWISE],
    queued: ['not-found'],
    escalated: ['no-lookup', 'no-verdict', 'keeps-failing', 'differs'],
  },
  escalated: {
    escalated: ['differs'],
    delivered: ['found', ...FOUND_OTHERWISE],
    queued: ['enqueue'],
    dismissed: ['dismiss'],
  },
  rejected: {
    queued: ['changed-in-pied', 'enqueue'],
    ambiguous: ['database-rewound'],
    delivered: FOUND_OTHERWISE,
    dismissed: ['dismiss'],
  },
  delivered: {
    delivered: ['missing', 'not-in-export', 'unconfirmed', 'found', 'unmark-entered', ...FOUND_OTHERWISE],
    captured: ['unmark-entered'],
    queued: ['unmark-entered', 'resend'],
    escalated: ['unmark-entered'],
    rejected: ['unmark-entered'],
    dismissed: ['unmark-entered', 'dismiss'],
  },
  dismissed: {
    captured: ['paid-after-erasure'],
    queued: ['enqueue'],
    delivered: FOUND_OTHERWISE,
    dismissed: ['dismiss'],
  },
} as const satisfies Transitions<OrderState, string>;

export type OrderCause = CauseIn<typeof ORDER_TRANSITIONS>;

export const ORDER_STATES = Object.keys(ORDER_TRANSITIONS) as OrderState[];
