import { isDeepStrictEqual as same } from 'node:util';
import { GRACES_WITHOUT_CONTROL } from '../platform/config/timings.ts';
import type { Backoff } from '../platform/time.ts';
import { backoff, earliest, msBetween, plus } from '../platform/time.ts';
import type { Call } from './call.ts';
import { withQuestionAt } from './call.ts';

// Settling a lost answer, reading an order back and watching for a late charge are one activity: asking about a call
// until a verdict. They differ in their terms, and in what the wing does with the verdict. All of this is pure.

export interface Terms {
  /** The wait between questions. */
  ask: Backoff;
  /** Left out for a call that is only watched. No miss settles that one, and each wait is as long as all before it. */
  absence?: Absence;
  /** How long after the call the asking ends with no verdict. */
  giveUpAfter?: number;
}

/** What it takes to prove that a call had no effect. */
export interface Absence {
  /** How long after the call "not found" still proves nothing. */
  grace: number;
  /** Whether it may be concluded with no control at all: only where a mistake can be undone. */
  trustsWithoutControl: boolean;
  missesNeeded?: number;
}

/**
 * What became of a record known to exist, looked up the same way just before. "Not found" may be a
 * wrong URL, a wrong key or a lagging index, and only a control tells those from absence.
 */
export type Control = 'newer-found' | 'older-found' | 'none-exists' | 'not-found' | 'not-checked';

/** Whether an answer shows the call's effect. An error shows nothing either way. */
export type Clue = 'found' | 'missed' | 'no-answer';

export interface Question {
  /** As it stood when the question was put. */
  call: Call;
  askedAt: Date;
  control: Control;
  clue: Clue;
}

export type Verdict = 'found' | 'absent' | 'given-up' | 'ask-again';

export const MISSES_NEEDED = 3;

/** Counts a question, plans the next, and gives the verdict so far. This is the one rule for every kind of call. */
export function conclude(
  call: Call,
  question: Question,
  terms: Terms,
  now: Date,
): { call: Call; verdict: Verdict } {
  // Two workers may ask at once, or one may be so slow that its miss is about an earlier call.
  const isFresh = call.questions === question.call.questions && same(call.endedAt, question.call.endedAt);
  const isMiss = question.clue === 'missed' && isFresh;
  const counted = planned(
    { ...call, questions: call.questions + 1, misses: call.misses + Number(isMiss) },
    terms,
    now,
  );
  if (question.clue === 'found') return { call: counted, verdict: 'found' };
  if (isMiss && terms.absence && provesAbsence(counted, question, terms.absence))
    return { call: counted, verdict: 'absent' };
  // After the workers were away, the time may be up before anything has been asked.
  const isOver =
    counted.questions > MISSES_NEEDED && waitedBy(counted, now) >= (terms.giveUpAfter ?? Infinity);
  return { call: counted, verdict: isOver ? 'given-up' : 'ask-again' };
}

function waitedBy({ endedAt }: Call, time: Date): number {
  return msBetween(endedAt ?? time, time);
}

/** Whether one more miss, now, could settle the inquiry, which makes a control worth a call. */
export function needsControl(
  call: Call,
  { grace, missesNeeded = MISSES_NEEDED }: Absence,
  now: Date,
): boolean {
  return call.misses + 1 >= missesNeeded && waitedBy(call, now) >= grace;
}

/** `call` has counted this question's miss. */
function provesAbsence(call: Call, { control, askedAt }: Question, absence: Absence): boolean {
  const { grace, trustsWithoutControl, missesNeeded = MISSES_NEEDED } = absence;
  if (call.misses < missesNeeded) return false;
  const waited = waitedBy(call, askedAt);
  switch (control) {
    case 'newer-found':
      return waited >= grace;
    case 'older-found':
      return waited >= GRACES_WITHOUT_CONTROL * grace;
    case 'none-exists':
      return trustsWithoutControl && waited >= GRACES_WITHOUT_CONTROL * grace;
    case 'not-found':
    case 'not-checked':
      return false;
  }
}

/** The call, with its next question planned. */
export function planned(call: Call, terms: Terms, now: Date): Call {
  return withQuestionAt(call, nextQuestionAt(call, terms, now), now);
}

/** Backs off with jitter, but never past a moment at which a verdict could fall. */
export function nextQuestionAt(call: Call, { ask, absence, giveUpAfter }: Terms, now: Date): Date {
  const endedAt = call.endedAt ?? now;
  if (!absence) return nextWatchAt(endedAt, ask, now);
  const waits = [absence.grace, GRACES_WITHOUT_CONTROL * absence.grace, giveUpAfter ?? 0];
  const verdicts = waits.map((wait) => plus(endedAt, wait)).filter((time) => time > now);
  return earliest(plus(now, backoff(call.questions + 1, ask)), ...verdicts);
}

/** Each wait is as long as all before it. */
export function nextWatchAt(since: Date, { first, longest }: Backoff, now: Date): Date {
  return plus(now, Math.min(Math.max(msBetween(since, now), first), longest));
}
