import type { PaymentsTable } from '../platform/db/tables.ts';
import type { CauseIn, Transitions } from '../platform/rows/states.ts';

export type PaymentState = PaymentsTable['state'];

// Why a sale that stands must be given back.
const CHARGE_TURNS_UP = [
  'late-charge',
  'second-sale',
  'not-captured',
  'acquirer-cancelling',
  'wrong-amount',
  'operator',
] as const;

// Why an authorization ends with no capture.
const AUTHORIZATION_ENDS = ['operator', 'lapsed', 'voided', 'denied'] as const;

/**
 * Every way in which a payment's state may change, with the causes that its history and its `reason` then
 * show. Postgres also refuses those that would cost money: a second sale or capture, a confirmation
 * after the purchase is off (unless the payment is in doubt), and an end to `confirmed` that is not a refund.
 */
export const PAYMENT_TRANSITIONS = {
  pending: {
    authorizing: ['sale'],
    ambiguous: ['database-rewound'],
    declined: ['not-sent'],
  },
  authorizing: {
    confirmed: ['answered'],
    authorized: ['answered'],
    declined: ['denied', 'voided', 'refused', 'not-sent'],
    pending: ['never-left'],
    ambiguous: ['no-answer', 'unfinished', 'database-rewound'],
  },
  ambiguous: {
    confirmed: ['found', 'late-answer', 'operator'],
    authorized: ['found', 'late-answer'],
    declined: ['denied', 'voided', 'not-found'],
    cancelled: ['operator'],
    escalated: ['deadline', 'database-rewound'],
  },
  escalated: {
    confirmed: ['kept'],
    cancelled: ['denied', 'voided', 'not-found', 'not-in-statement', 'operator'],
    refunding: CHARGE_TURNS_UP,
  },
  authorized: {
    capturing: ['shop', 'operator'],
    confirmed: ['captured-at-acquirer'],
    cancelled: ['shop', ...AUTHORIZATION_ENDS],
  },
  capturing: {
    confirmed: ['answered', 'found', 'late-answer'],
    cancelled: ['capture-refused', ...AUTHORIZATION_ENDS],
  },
  confirmed: { refunding: ['operator', 'shop', 'refunded-at-acquirer'] },
  declined: { confirmed: ['kept'], refunding: CHARGE_TURNS_UP },
  cancelled: { confirmed: ['kept'], refunding: CHARGE_TURNS_UP },
  refunding: {
    refunded: ['voided', 'marked'],
    cancelled: ['operator'],
  },
  refunded: {},
} as const satisfies Transitions<PaymentState, string>;

export type PaymentCause = CauseIn<typeof PAYMENT_TRANSITIONS>;

/** What history also records of a payment, with no change of state. */
export type PaymentNote =
  | 'late-answer'
  | 'query-found'
  | 'query-missed'
  | 'query-unchanged'
  | 'query-failed'
  | 'capture'
  | 'capture-not-sent'
  | 'capture-refused'
  | 'void'
  | 'void-not-sent'
  | 'void-refused'
  | 'void-tomorrow'
  | 'statement'
  | 'notification'
  | 'refund-requested'
  | 'refund-proven'
  | 'mark-refunded'
  | 'retry-refund'
  | 'drop-refund'
  | 'refunded-at-acquirer'
  | 'charged-back'
  | 'chargeback-undone';

export const PAYMENT_STATES = Object.keys(PAYMENT_TRANSITIONS) as PaymentState[];

export type PaymentReason = PaymentCause | 'payment-exists';

const WITHOUT_REASON: PaymentState[] = ['pending', 'authorizing', 'authorized', 'capturing', 'confirmed'];

/** What the shop reads as a payment's `reason`. It knows one reason for `refunded`, whatever showed it. */
export function reasonOf(state: PaymentState, cause: PaymentCause): PaymentReason | null {
  if (WITHOUT_REASON.includes(state)) return null;
  return state === 'refunded' ? 'voided' : cause;
}

/** A payment that is stored as declined from the start has the first. */
export const PAYMENT_REASONS: PaymentReason[] = [
  ...new Set<PaymentReason>([
    'payment-exists',
    ...Object.values<Partial<Record<PaymentState, readonly PaymentCause[]>>>(PAYMENT_TRANSITIONS).flatMap(
      (ways) => PAYMENT_STATES.flatMap((to) => ways[to]?.flatMap((cause) => reasonOf(to, cause) ?? []) ?? []),
    ),
  ]),
];

/** The states in which its sale is undecided. */
export const OPEN: PaymentState[] = ['pending', 'authorizing', 'ambiguous'];

/** The states in which the card holds the amount for a later capture. */
export const UNCAPTURED: PaymentState[] = ['authorized', 'capturing'];

/** The states in which its stock is reserved. */
export const RESERVING = [...OPEN, ...UNCAPTURED];
