import { isDeepStrictEqual as same } from 'node:util';
import { sql } from 'kysely';
import { z } from 'zod';
import type { Nudge } from '../../queues/producer.ts';
import { noCall } from '../calls/call.ts';
import type { CallChange } from '../calls/store.ts';
import { isReplanned } from '../calls/store.ts';
import type { Settings } from '../platform/config/settings.ts';
import { identifier } from '../platform/http/route.ts';
import type { Change } from '../platform/rows/writer.ts';
import { SECOND } from '../platform/time.ts';
import { jobKind, nudgeOf } from '../work/work.ts';
import type { StoredPayment } from './payment.ts';
import { nextQuestionOf } from './payment.ts';

// The jobs that a change of a payment adds. Each is declared in full beside its handler, which changes payments itself.

const byId = { job: z.object({ id: z.guid() }), name: ({ id }: { id: string }) => `payment ${id}` };

export const CHARGE = jobKind({ kind: 'charge', queue: 'authorize', ...byId });
export const CAPTURE = jobKind({ kind: 'capture', queue: 'capture', ...byId });
export const ASK = jobKind({ kind: 'ask-about-payment', queue: 'cielo-inquire', ...byId });
export const VOID = jobKind({
  kind: 'void',
  queue: 'refund',
  job: z.object({ id: z.guid(), saleId: identifier(500) }),
  name: ({ id, saleId }) => `payment ${id} sale ${saleId}`,
});

// BullMQ's priorities end at 2,097,151. A priority is the second of acceptance modulo this, so the order is
// wrong for half an hour every 23 days.
const AGES = 2_000_000;

/** Of questions to the acquirer: ambiguous payments go first, oldest first, then money owed or unknown, then the rest. */
export const LAST_PRIORITY = AGES + 3;

export const PRIORITY = sql`case payments.state
  when 'ambiguous' then 1 + floor(extract(epoch from accepted_at))::bigint % ${sql.lit(AGES)}
  when 'capturing' then ${sql.lit(AGES + 1)} when 'refunding' then ${sql.lit(AGES + 1)}
  when 'escalated' then ${sql.lit(AGES + 2)} else ${sql.lit(LAST_PRIORITY)} end`;

function priorityOf({ state, acceptedAt }: Pick<StoredPayment, 'state' | 'acceptedAt'>): number {
  if (state === 'ambiguous') return 1 + (Math.floor(acceptedAt.getTime() / SECOND) % AGES);
  if (state === 'capturing' || state === 'refunding') return AGES + 1;
  return state === 'escalated' ? AGES + 2 : LAST_PRIORITY;
}

/** A sale that is out needs no job: should its worker die, the deadline job finds its lease run out. */
export function callNudges({ before, after }: Change<StoredPayment>): Nudge[] {
  const { id } = after;
  const nudges = callChangesOf({ before, after })
    .filter(isReplanned)
    .flatMap(([, { kind, state, dueAt, part }]) => {
      if (state !== 'due' || !dueAt) return [];
      if (kind === 'capture') return nudgeOf(CAPTURE, { id }, { dueAt });
      const saleId = after.refunds.find(({ number }) => number === part)?.saleId;
      return saleId ? nudgeOf(VOID, { id, saleId }, { dueAt }) : nudgeOf(CHARGE, { id }, { dueAt });
    });
  const dueAt = nextQuestionOf(after);
  const isNews = dueAt && (before.state !== after.state || !same(dueAt, nextQuestionOf(before)));
  return isNews ? [...nudges, nudgeOf(ASK, { id }, { dueAt, priority: priorityOf(after) })] : nudges;
}

export function callChangesOf({ before, after }: Change<StoredPayment>): CallChange[] {
  const voids = after.refunds.map(
    ({ number, call }, index): CallChange => [
      before.refunds[index]?.call ?? noCall('void', after.id, number),
      call,
    ],
  );
  return [[before.call, after.call], [before.captureCall, after.captureCall], ...voids];
}

/** Without an acquirer, payments are off. */
export const hasAcquirer = ({ has }: Settings): boolean => has.acquirer;
