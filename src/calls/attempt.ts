import { isDue, latest } from '../platform/time.ts';
import { type Inquiry, type InquiryRules, nextAskAt } from './inquiry.ts';

// An attempt is one making of an unsafe call: an insert, a sale or a void. Its row records it.

export interface Attempt {
  id: string | null;
  /** Whether the call has been claimed, and its outcome not yet recorded. */
  isOut: boolean;
  /** While it is out, when its lease ends. */
  dueAt: Date | null;
}

/** A worker's right to make one attempt. */
export interface Lease {
  /** New for each attempt, and fit to serve as a request id. */
  id: string;
  /** Later than the call can end, so that a lease never cuts one short. */
  until: Date;
}

/** The columns of a row whose call is about to be made. */
export function attemptBegun(
  lease: Lease,
  now: Date,
): { sentAt: Date; dueAt: Date; callEndedAt: null; asks: number; misses: number } {
  return { sentAt: now, dueAt: lease.until, callEndedAt: null, asks: 0, misses: 0 };
}

/** Whether the row still waits for this attempt. If not, its outcome is late: the row has moved on without it. */
export function isAwaited(attempt: Attempt, id: string): boolean {
  return attempt.isOut && attempt.id === id;
}

/** Whether its worker is taken for dead: the lease has run out, and no outcome has come. */
export function isAbandoned(attempt: Attempt, now: Date): boolean {
  return attempt.isOut && isDue(attempt.dueAt, now);
}

/** For an attempt whose worker has not reported back: by when its call is sure to have ended. */
export function endedBy({ dueAt }: Attempt, now: Date): Date {
  return latest(now, dueAt ?? now);
}

/** The columns of a row whose call has ended with no known outcome. `dueAt` is its first question. */
export function inquiryBegun(callEndedAt: Date, rules: InquiryRules, now: Date): Inquiry & { dueAt: Date } {
  const inquiry = { callEndedAt, asks: 0, misses: 0 };
  return { ...inquiry, dueAt: nextAskAt(inquiry, rules, now) };
}
