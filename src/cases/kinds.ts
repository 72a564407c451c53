import type { DivergenceKind } from '../platform/tables.ts';

/** Each kind of case, with the facts that its wording needs. Times are ISO strings. */
export interface CaseDetails {
  'order-duplicate': { requestId: string };
  'order-escalated': { why: 'no-lookup' | 'no-verdict'; sentAt: string; requestId: string };
  'order-rejected': { answer: string };
  'order-stranded': { why: StrandedReason };
  'order-stuck': {
    why: 'no-erp' | 'incomplete' | 'ambiguous' | 'not-sent';
    since: string;
    answer: string | null;
  };
  'order-changed': { changes: OrderChange[] };
  'dispatch-held': { operator: string; reason: string };
  'event-unreadable': { problem: string; code?: string };
  'inbox-stuck': { since: string };
  'webhook-silence': {
    since: string;
    everHeard: boolean;
    polls: boolean;
    why: 'business' | 'weekday' | 'evidence';
    evidence?: { code: string; at: string };
    ending?: { at: string; caughtUp: boolean; recovered: string[]; stranded: string[] };
  };
  'poll-failing': { reason: string };
  'filter-ignored': object;
  'payment-unresolved': PaymentDetails;
  'payment-escalated': PaymentDetails;
  'payment-uncharged': PaymentDetails;
  'refund-refused': PaymentDetails;
  'refund-overdue': PaymentDetails;
  'statement-missing': { answer: string | null };
  'statement-divergence': { kinds: DivergenceKind[]; requestId: string; amountCents: number };
  'acquirer-unreachable': { answer: string | null };
  'shop-unreachable': { since: string; answer: string | null };
}

export interface PaymentDetails {
  purchaseId: string;
  requestId: string;
  amountCents: number;
  deadline: string;
  answer: string | null;
}

/** Worst first: money and duplicates, then orders that are not arriving, then what can wait. */
export const GRAVITY: Record<CaseKind, 'grave' | 'urgent' | 'routine'> = {
  'refund-overdue': 'grave',
  'payment-unresolved': 'grave',
  'payment-escalated': 'grave',
  'payment-uncharged': 'grave',
  'acquirer-unreachable': 'grave',
  'order-duplicate': 'grave',
  'webhook-silence': 'grave',
  'inbox-stuck': 'grave',
  'refund-refused': 'urgent',
  'statement-divergence': 'urgent',
  'shop-unreachable': 'urgent',
  'order-escalated': 'urgent',
  'order-stuck': 'urgent',
  'order-rejected': 'urgent',
  'order-stranded': 'urgent',
  'poll-failing': 'urgent',
  'statement-missing': 'routine',
  'order-changed': 'routine',
  'event-unreadable': 'routine',
  'filter-ignored': 'routine',
  'dispatch-held': 'routine',
};

export type StrandedReason =
  'no-floor' | 'no-creation-date' | 'before-floor' | 'too-old' | 'payment-in-doubt';
export type OrderChange = 'amount' | 'items' | 'payment' | 'removed';

export type CaseKind = keyof CaseDetails;

export interface CaseKey {
  kind: CaseKind;
  subject: string;
}

export type NewCase = {
  [Kind in CaseKind]: { kind: Kind; subject: string; details: CaseDetails[Kind] };
}[CaseKind];
