import { GRACES_WITHOUT_CONTROL } from '../platform/config/timings.ts';
import { type Backoff, backoff, earliest, msBetween, plus } from '../platform/time.ts';

/** The asking that follows a call whose outcome is unknown. */
export interface Inquiry {
  callEndedAt: Date;
  /** Questions put so far, answered or not. */
  asks: number;
  /** Those answered "not found". */
  misses: number;
}

export interface InquiryRules {
  /** How long after the call "not found" still proves nothing. */
  grace: number;
  /** The wait between questions. */
  ask: Backoff;
  /** Whether absence may be concluded with no control at all: only where a mistake can be undone. */
  trustsWithoutControl: boolean;
  missesNeeded?: number;
}

/**
 * What became of a record known to exist, looked up the same way just before. "Not found" may be a
 * wrong URL, a wrong key or a lagging index, and only a control tells those from absence.
 */
export type Control = 'newer-found' | 'older-found' | 'none-exists' | 'not-found';

/** Whether an answer shows the call's effect. An error shows nothing either way. */
export type Finding = 'found' | 'missed' | 'no-answer';

export interface Question {
  /** As it stood when the question was put. */
  inquiry: Inquiry;
  askedAt: Date;
  control: Control;
  finding: Finding;
}

export type Verdict = { kind: 'found' } | { kind: 'absent' } | { kind: 'ask-again'; at: Date };

export const MISSES_NEEDED = 3;

/** Counts a question, and says what follows from it. This is the one rule for inserts, sales and voids. */
export function conclude(
  inquiry: Inquiry,
  question: Question,
  rules: InquiryRules,
  now: Date,
): { counted: Inquiry; verdict: Verdict } {
  // Two workers may ask at once, or one may be so slow that its miss is about an earlier attempt.
  const isMiss = question.finding === 'missed' && isSame(inquiry, question.inquiry);
  const counted = { ...inquiry, asks: inquiry.asks + 1, misses: inquiry.misses + Number(isMiss) };
  if (question.finding === 'found') return { counted, verdict: { kind: 'found' } };
  if (isMiss && provesAbsence(counted, question.control, rules, question.askedAt))
    return { counted, verdict: { kind: 'absent' } };
  return { counted, verdict: { kind: 'ask-again', at: nextAskAt(counted, rules, now) } };
}

function isSame(a: Inquiry, b: Inquiry): boolean {
  return a.asks === b.asks && a.callEndedAt.getTime() === b.callEndedAt.getTime();
}

/** Whether one more miss, now, could settle the inquiry, which makes a control worth a call. */
export function needsControl(inquiry: Inquiry, rules: InquiryRules, now: Date): boolean {
  const { grace, missesNeeded = MISSES_NEEDED } = rules;
  return inquiry.misses + 1 >= missesNeeded && msBetween(inquiry.callEndedAt, now) >= grace;
}

/** Whether the call is proven to have had no effect. `inquiry` counts the miss asked at `askedAt`. */
export function provesAbsence(
  inquiry: Inquiry,
  control: Control,
  rules: InquiryRules,
  askedAt: Date,
): boolean {
  const { grace, trustsWithoutControl, missesNeeded = MISSES_NEEDED } = rules;
  if (inquiry.misses < missesNeeded) return false;
  const waited = msBetween(inquiry.callEndedAt, askedAt);
  switch (control) {
    case 'newer-found':
      return waited >= grace;
    case 'older-found':
      return waited >= GRACES_WITHOUT_CONTROL * grace;
    case 'none-exists':
      return trustsWithoutControl && waited >= GRACES_WITHOUT_CONTROL * grace;
    case 'not-found':
      return false;
  }
}

/** Backs off with jitter, but never past a moment at which a verdict could fall. */
export function nextAskAt(inquiry: Inquiry, { grace, ask }: InquiryRules, now: Date, jitter?: number): Date {
  const verdicts = [grace, GRACES_WITHOUT_CONTROL * grace].map((wait) => plus(inquiry.callEndedAt, wait));
  const backedOff = plus(now, backoff(inquiry.asks + 1, ask, jitter));
  return earliest(backedOff, ...verdicts.filter((time) => time > now));
}

/** For a call that is settled or handed to a person, yet may still show up: each wait is as long as all before it. */
export function nextWatchAt(since: Date, { first, longest }: Backoff, now: Date): Date {
  return plus(now, Math.min(Math.max(msBetween(since, now), first), longest));
}
