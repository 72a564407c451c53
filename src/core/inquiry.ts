import { backoff, earliest, msBetween, plus } from '../platform/time.ts';

/** The asking that follows a call whose outcome is unknown. */
export interface Inquiry {
  callEndedAt: Date;
  /** Questions put so far, answered or not. */
  asks: number;
  /** Those answered "not found". */
  misses: number;
}

/**
 * What became of a record known to exist, looked up the same way just before. "Not found" may be a
 * wrong URL, a wrong key or a lagging index, and only a control tells those from absence.
 */
export type Control = 'newer-found' | 'older-found' | 'none-exists' | 'not-found';

export interface InquiryRules {
  grace: number;
  /** Whether absence may be concluded with no control at all: only where a mistake can be undone. */
  trustsWithoutControl: boolean;
}

export const MISSES_NEEDED = 3;
// Without a newer control nothing shows how far the index lags, so the wait is tripled.
export const LONG_GRACE = 3;

/** Whether one more miss, now, could settle the inquiry, which makes a control worth a call. */
export function needsControl(inquiry: Inquiry, grace: number, now: Date): boolean {
  return inquiry.misses + 1 >= MISSES_NEEDED && msBetween(inquiry.callEndedAt, now) >= grace;
}

/** Whether the call is proven to have had no effect. `inquiry` counts the miss asked at `askedAt`. */
export function provesAbsence(
  inquiry: Inquiry,
  control: Control,
  rules: InquiryRules,
  askedAt: Date,
): boolean {
  if (inquiry.misses < MISSES_NEEDED) return false;
  const graces = msBetween(inquiry.callEndedAt, askedAt) / rules.grace;
  switch (control) {
    case 'newer-found':
      return graces >= 1;
    case 'older-found':
      return graces >= LONG_GRACE;
    case 'none-exists':
      return rules.trustsWithoutControl && graces >= LONG_GRACE;
    case 'not-found':
      return false;
  }
}

/** Backs off with jitter, but never past a moment at which a verdict could fall. */
export function nextAskAt(inquiry: Inquiry, grace: number, now: Date, jitter?: number): Date {
  const verdicts = [grace, LONG_GRACE * grace].map((wait) => plus(inquiry.callEndedAt, wait));
  const backedOff = plus(now, backoff(inquiry.asks + 1, grace / 15, grace / 2, jitter));
  return earliest(backedOff, ...verdicts.filter((time) => time > now));
}

/** For a call that is settled or handed to a person, yet may still show up: each wait is as long as all before it. */
export function nextWatchAt(callEndedAt: Date, grace: number, maxWait: number, now: Date): Date {
  return plus(now, Math.min(Math.max(msBetween(callEndedAt, now), grace), maxWait));
}
