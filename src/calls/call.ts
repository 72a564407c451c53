import type { Selectable } from 'kysely';
import type { CallsTable } from '../platform/db/tables.ts';
import type { Message } from '../platform/message.ts';
import { isDue, latest } from '../platform/time.ts';

// An insert, a sale, a capture or a void is a row of `calls`. It is due, then out, then asked about, and then closed. These
// pure functions are its only steps. A record holds its newest call, and is written together with it.

export type Call = Omit<Selectable<CallsTable>, 'isCounted'>;

export type CallKey = Pick<Call, 'subject' | 'kind' | 'part' | 'number'>;

/** A worker's right to make one call. */
export interface Lease {
  /** New for each call, and fit to serve as a request id. */
  id: string;
  system: string;
  /** Later than the call can end, so that a lease never cuts one short. */
  until: Date;
}

const NOTHING_KNOWN = {
  endedAt: null,
  outcome: null,
  answer: null,
  questions: 0,
  misses: 0,
  verdict: null,
  verdictAt: null,
} satisfies Partial<Call>;

/** What a record holds until it needs a call. It is not stored. */
export function noCall(kind: Call['kind'], subject: string, part = 0): Call {
  return {
    subject,
    kind,
    part,
    number: 1,
    state: 'closed',
    dueAt: null,
    tries: 0,
    rounds: 0,
    id: null,
    system: null,
    sentAt: null,
    ...NOTHING_KNOWN,
    watchUntil: null,
    recheckUntil: null,
    repeatAt: null,
    isUnrecorded: false,
  };
}

export function timesMade({ id, number }: Call): number {
  return id ? number : 0;
}

/** The call is to be made, or made again. With no time, it waits for something else first. */
export function due(call: Call, dueAt: Date | null): Call {
  return { ...call, state: 'due', dueAt };
}

export function mayBeMade(call: Call, now: Date): boolean {
  return call.state === 'due' && isDue(call.dueAt, now);
}

/** A call that was made before keeps its row, and this one gets the next. */
export function claimed(call: Call, { id, system, until }: Lease, now: Date): Call {
  const number = timesMade(call) + 1;
  return { ...call, ...NOTHING_KNOWN, number, state: 'out', dueAt: until, id, system, sentAt: now };
}

/** Whether the row still waits for this call's outcome. If not, the outcome is late: the row has moved on without it. */
export function isAwaited(call: Call, id: string): boolean {
  return call.state === 'out' && call.id === id;
}

/** Whether its worker is taken for dead: the lease has run out, and no outcome has come. */
export function isAbandoned(call: Call, now: Date): boolean {
  return call.state === 'out' && isDue(call.dueAt, now);
}

export function withOutcome(call: Call, outcome: Call['outcome'], answer: Message, now: Date): Call {
  return closeCall({ ...call, outcome, answer, endedAt: now });
}

/** For a call that is out, and whose outcome is waited for no longer. It is sure to have ended only once its lease has. */
export function givenUpOn(call: Call, now: Date): Call {
  return closeCall({ ...call, outcome: 'unknown', endedAt: latest(now, call.dueAt ?? now) });
}

/** Begins to ask afresh about a call that had ended by that time. */
export function withNewInquiry(call: Call, endedAt: Date): Call {
  return { ...call, state: 'asking', dueAt: null, endedAt, questions: 0, misses: 0 };
}

/** Plans the next question, and keeps the count of those before it. A call that was never made counts as ended at `since`. */
export function withQuestionAt(call: Call, dueAt: Date | null, since: Date): Call {
  return { ...call, state: 'asking', dueAt, endedAt: call.endedAt ?? since };
}

export function withVerdict(call: Call, verdict: Call['verdict'], now: Date): Call {
  return { ...call, verdict, verdictAt: verdict && now };
}

export function closeCall(call: Call): Call {
  const endedAt = call.endedAt ?? (call.state === 'out' ? call.dueAt : null);
  return { ...call, state: 'closed', dueAt: null, endedAt };
}

/** When to ask about the call, or to find that its worker has died. */
export function questionDueAt({ state, dueAt }: Call): Date | null {
  return state === 'asking' || state === 'out' ? dueAt : null;
}
