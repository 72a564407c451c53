import type { Selectable } from 'kysely';
import type { BreakersTable } from '../platform/db/tables.ts';
import type { Message } from '../platform/message.ts';
import { type Backoff, backoff, HOUR, latest, plus } from '../platform/time.ts';

// A breaker watches one kind of call for the whole fleet. Unanswered calls in a row open a case. They
// also slow calls to one probe at a time, but only while none of them is known to have worked: an
// acquirer that sells and loses its answers must keep selling.

export type Breaker = Omit<Selectable<BreakersTable>, 'name' | 'trouble' | 'lastFailureAt' | 'lastTroubleAt'>;

/** Why a breaker calls for a case. With no `unanswered` calls, the system refused ours or none was made. */
export interface CallTrouble {
  answer: Message | null;
  unanswered?: number;
}

export type Flow = 'open' | 'probing' | 'paused' | 'held';

export interface BreakerRules {
  /** Left out for calls that are never slowed. */
  slowing?: {
    /** The wait between probes. */
    probe: Backoff;
    /** How long one call that worked keeps the others going. */
    trustFor: number;
    /** Without a way to ask, an unanswered call counts as one that did not work. */
    canAsk: boolean;
  };
}

export type BreakerNews =
  | { kind: 'answered' }
  | { kind: 'unknown' | 'never-left'; words: Message }
  /** No call is of any use: it refuses our key, it finds what does not exist, or (with no words) no worker calls it. */
  | { kind: 'useless'; words: Message | null }
  /** What asking showed of a call. */
  | { kind: 'found' | 'missed'; callEndedAt: Date };

// One lost answer is bad luck. After three, each further call would likely be lost too.
const UNANSWERED_LIMIT = 3;

// Voids are rare, so no answer may come between one outage and the next. Each must open its own case.
const RUN_ENDS_AFTER = HOUR;

export function flowOf({ held, slowed, pausedUntil }: Breaker, now: Date): Flow {
  if (held) return 'held';
  if (pausedUntil && pausedUntil > now) return 'paused';
  return slowed ? 'probing' : 'open';
}

/** Whether a person must be told, now that the breaker has taken in this news. */
export function callsForCase(breaker: Breaker, { kind }: BreakerNews): boolean {
  const isUnanswered = kind === 'unknown' || kind === 'never-left';
  return kind === 'useless' || (isUnanswered && breaker.unanswered >= UNANSWERED_LIMIT);
}

export function afterNews(breaker: Breaker, news: BreakerNews, rules: BreakerRules, now: Date): Breaker {
  switch (news.kind) {
    case 'answered':
    case 'useless':
      // The answer ends the wait between probes. Any other pause, such as that of voids after a restore, stays.
      return { ...breaker, ...NO_RUN, pausedUntil: breaker.slowed ? null : breaker.pausedUntil };
    case 'unknown':
    case 'never-left': {
      const run = isRunOver(breaker, now) ? { ...breaker, ...NO_RUN } : breaker;
      const counted = {
        ...run,
        unanswered: run.unanswered + 1,
        failingSince: run.failingSince ?? now,
        failedAt: now,
        missed: run.missed || news.kind === 'never-left' || !rules.slowing?.canAsk,
      };
      return withPace(counted, rules, now, true);
    }
    case 'found':
    case 'missed': {
      if (!breaker.failingSince || news.callEndedAt < breaker.failingSince) return breaker;
      const shown = news.kind === 'found' ? { workedAt: now } : { missed: true };
      return withPace({ ...breaker, ...shown }, rules, now, false);
    }
  }
}

const NO_RUN = {
  unanswered: 0,
  slowed: false,
  failingSince: null,
  failedAt: null,
  missed: false,
  workedAt: null,
};

function isRunOver({ unanswered, failedAt }: Breaker, now: Date): boolean {
  if (unanswered < UNANSWERED_LIMIT) return unanswered === 0;
  return failedAt !== null && now > plus(failedAt, RUN_ENDS_AFTER);
}

function withPace(breaker: Breaker, { slowing }: BreakerRules, now: Date, callEnded: boolean): Breaker {
  if (!slowing) return breaker;
  const { unanswered, missed, workedAt } = breaker;
  const isWorking = workedAt !== null && now < plus(workedAt, slowing.trustFor);
  if (unanswered < UNANSWERED_LIMIT || !missed || isWorking)
    return breaker.slowed ? { ...breaker, slowed: false, pausedUntil: null } : breaker;
  if (breaker.slowed && !callEnded) return breaker;
  const pausedUntil = plus(now, backoff(unanswered - UNANSWERED_LIMIT + 1, slowing.probe));
  return {
    ...breaker,
    slowed: true,
    pausedUntil: breaker.slowed ? pausedUntil : latest(pausedUntil, breaker.pausedUntil ?? now),
  };
}
