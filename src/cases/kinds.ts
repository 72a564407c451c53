import type { DivergencesTable } from '../platform/db/tables.ts';
import type { Item } from '../ports/observation.ts';
import type { Standstill } from '../work/standstills.ts';

/** Each kind of case, with the facts that its wording needs. Times are ISO strings. */
export interface CaseDetails {
  /** `copies` is what a lookup counted. Without it, a late answer only suggests two. */
  'order-duplicate': { requestId: string; copies?: number };
  'order-missing': { why: 'absent' | 'unconfirmed'; deliveredAt: string; answer: string | null } & Reversed;
  /** Without `isDelivered`, the order is escalated. */
  'order-differs': ErpDifference & { isDelivered: boolean } & Reversed;
  'order-escalated': {
    why: 'no-lookup' | 'no-verdict' | 'keeps-failing' | 'rewound';
    sentAt: string;
    requestId: string;
    answer?: string | null;
  } & Reversed;
  'order-rejected': { answer: string } & Reversed;
  'order-stranded': { why: StrandedReason };
  'order-stuck': {
    why: 'no-erp' | 'incomplete' | 'thin' | 'odd-total' | 'ambiguous' | 'not-sent' | 'rewound';
    since: string;
    answer: string | null;
    lacks?: Lack[];
    odd?: OddTotal | undefined;
  };
  'order-changed': {
    changes: OrderChange[];
    before?: Partial<ChangedValues>;
    after?: Partial<ChangedValues>;
  };
  'order-paid-after-erasure': Record<string, never>;
  'erp-unreachable': Trouble;
  'lookup-untrusted': Trouble;
  'dispatch-held': { operator: string; reason: string };
  'payments-held': { operator: string; reason: string };
  'event-unreadable': { problem: string; code?: string };
  'webhook-refused': { status: number; reason: string };
  'inbox-stuck': { since: string };
  'webhook-silence': {
    since: string;
    everHeard: boolean;
    polls: boolean;
    why: 'business' | 'weekday' | 'evidence';
    /** With `after`, the change is only known to lie between that and `at`. */
    evidence?: { code: string; at: string; after?: string };
    /** Other webhooks still came, and `since` is of those about orders. */
    onlyOrders?: boolean;
    /** It was closed by hand while the silence went on. */
    cameBack?: { closedBy: string; closedAt: string };
    ending?: { at: string; caughtUp: boolean; recovered: string[]; stranded: string[] };
  };
  /** With a `standstill` or `isEndless`, no page failed. Otherwise `reason` says how the last one did. */
  'poll-failing': { reason?: string; standstill?: Standstill | 'unknown'; isEndless?: boolean };
  'pied-unreachable': Trouble;
  'filter-ignored': object;
  'payment-unresolved': PaymentDetails;
  'payment-escalated': PaymentDetails;
  'payment-uncharged': PaymentDetails;
  'sale-mismatch': Purchase & {
    shown: { id: string; tid: string | null; amountCents?: number; requestId?: string };
    by: 'answer' | 'query';
  };
  'sale-reversed': Purchase & { what: 'refund' | 'chargeback'; reversedCents: number };
  /** Without `isCharged`, the acquirer has not shown what became of it. */
  'sale-forgotten': Purchase & { isCharged: boolean };
  'deadline-stuck': { since: string; answer: string | null };
  'refund-refused': PaymentDetails;
  'refund-overdue': PaymentDetails;
  'statement-missing': { answer: string | null };
  /** `answer` is the file's name. */
  'statement-stuck': { since: string; answer: string | null };
  'statement-divergence': { kinds: DivergenceKind[]; requestId: string; amountCents: number };
  'acquirer-unreachable': Trouble;
  /** `goneUrl` is the hash of a URL that answered 410. No event goes to it while the case is open. */
  'shop-unreachable': { since: string; answer: string | null; goneUrl?: string };
  /** `at` is the time of the first refusal. */
  'shop-turned-away': { at: string };
  'fleet-stalled': Stall;
  /** The counts are of what was unfinished in the copy, and of the calls that only Redis remembered. */
  'database-rewound': {
    signs: string[];
    declaredBy: string | null;
    copyFrom: string | null;
    noticedAt: string;
    orders: number;
    payments: number;
    calls: number;
  };
}

/** Why work stands still. `names` are roles, queues or processes, by the cause. */
export interface Stall {
  cause: 'postgres' | 'redis' | 'clock' | 'roles' | 'queues' | 'sweep';
  names: string[];
  problem: string | null;
  /** Those of the queues that are paused. */
  paused?: string[];
  since: string;
}

/** Why a breaker opened its case. With no `unanswered` calls, the system refused ours or none was made. */
export interface Trouble {
  answer: string | null;
  unanswered?: number;
  /** Tells an acquirer's voids from its sales. */
  calls?: 'voids' | undefined;
}

export interface Purchase {
  purchaseId: string;
  requestId: string;
  amountCents: number;
}

export interface PaymentDetails extends Purchase {
  deadline: string;
  answer: string | null;
  /** It may have been confirmed in the gap of a rewind. */
  inDoubt?: boolean;
  /** Why its refund waits for a person. */
  help?: 'refused' | 'unproven' | 'may-repeat' | 'disputed';
  /** The charge is known only from a statement. */
  onlyInFile?: { tid: string | null };
}

/** Worst first: money and duplicates, then orders that are not arriving, then what can wait. */
export const GRAVITY: Record<CaseKind, 'grave' | 'urgent' | 'routine'> = {
  'fleet-stalled': 'grave',
  'database-rewound': 'grave',
  'refund-overdue': 'grave',
  'payment-unresolved': 'grave',
  'payment-escalated': 'grave',
  'payment-uncharged': 'grave',
  'acquirer-unreachable': 'grave',
  'sale-mismatch': 'grave',
  'sale-forgotten': 'grave',
  'deadline-stuck': 'grave',
  'order-duplicate': 'grave',
  'order-missing': 'grave',
  'order-differs': 'grave',
  'lookup-untrusted': 'grave',
  'webhook-silence': 'grave',
  'inbox-stuck': 'grave',
  'refund-refused': 'urgent',
  'statement-divergence': 'urgent',
  'sale-reversed': 'urgent',
  'shop-unreachable': 'urgent',
  'shop-turned-away': 'urgent',
  'payments-held': 'urgent',
  'erp-unreachable': 'urgent',
  'order-escalated': 'urgent',
  'order-stuck': 'urgent',
  'order-rejected': 'urgent',
  'order-stranded': 'urgent',
  'order-paid-after-erasure': 'urgent',
  'webhook-refused': 'urgent',
  'poll-failing': 'urgent',
  'pied-unreachable': 'urgent',
  'statement-missing': 'routine',
  'statement-stuck': 'routine',
  'order-changed': 'routine',
  'event-unreadable': 'routine',
  'filter-ignored': 'routine',
  'dispatch-held': 'routine',
};

export type StrandedReason =
  'no-floor' | 'no-creation-date' | 'before-floor' | 'too-old' | 'payment-in-doubt';

/** What PIED has taken back: the order, or its payment. */
export type Reversal = 'removed' | 'unpaid';

interface Reversed {
  reversal?: Reversal | null;
}

export interface OddTotal {
  totalCents: number;
  itemsCents: number;
}

/** The sale that the ERP holds under an order's code, where it is cancelled or has another total. */
export interface ErpDifference {
  erpId: string | null;
  erpCents: number | null;
  orderCents: number | null;
  cancelled: boolean;
}

/** What a thin order lacks. */
export type Lack = 'customer' | 'items' | 'skus';

/** What can change in a delivered order. `address` is where the goods go. */
export interface ChangedValues {
  amount: number | null;
  items: Item[];
  customer: string;
  address: string;
  payment: { paid: boolean; type: string | null };
  removed: boolean;
}

export type OrderChange = keyof ChangedValues;

export type DivergenceKind = DivergencesTable['kind'];

export type CaseKind = keyof CaseDetails;

/** What a case is about, which decides who is told. */
export type Wing = 'orders' | 'payments' | 'fleet';

export function wingOf(kind: CaseKind): Wing {
  if (kind === 'fleet-stalled' || kind === 'database-rewound') return 'fleet';
  return /^(payments?|refund|sale|deadline|statement|acquirer|shop)-/.test(kind) ? 'payments' : 'orders';
}

export interface CaseKey {
  kind: CaseKind;
  subject: string;
}

export type NewCase = {
  [Kind in CaseKind]: { kind: Kind; subject: string; details: CaseDetails[Kind] };
}[CaseKind];
