import { sql } from 'kysely';
import { z } from 'zod';
import type { Nudge } from '../../queues/producer.ts';
import type { Settings } from '../platform/config/settings.ts';
import { identifier } from '../platform/http/route.ts';
import { SECOND } from '../platform/time.ts';
import { jobKind, nudgeOf } from '../work/work.ts';
import type { Refund, StoredPayment } from './payment.ts';

// The jobs that a change of a payment adds. Each is declared in full beside its handler, which changes payments itself.

const byId = { job: z.object({ id: z.guid() }), name: ({ id }: { id: string }) => `payment ${id}` };

export const CHARGE = jobKind({ kind: 'charge', queue: 'authorize', ...byId });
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

export const PRIORITY = sql`case state
  when 'ambiguous' then 1 + floor(extract(epoch from accepted_at))::bigint % ${sql.lit(AGES)}
  when 'refunding' then ${sql.lit(AGES + 1)} when 'escalated' then ${sql.lit(AGES + 2)} else ${sql.lit(LAST_PRIORITY)} end`;

function priorityOf({ state, acceptedAt }: Pick<StoredPayment, 'state' | 'acceptedAt'>): number {
  if (state === 'ambiguous') return 1 + (Math.floor(acceptedAt.getTime() / SECOND) % AGES);
  return state === 'refunding' ? AGES + 1 : state === 'escalated' ? AGES + 2 : LAST_PRIORITY;
}

/** A call in flight needs no job: should its worker die, the deadline job finds its lease run out. */
export function callNudge(payment: Pick<StoredPayment, 'id' | 'state' | 'dueAt' | 'acceptedAt'>): Nudge[] {
  const { id, state, dueAt } = payment;
  if (!dueAt || state === 'authorizing') return [];
  return [
    state === 'pending'
      ? nudgeOf(CHARGE, { id }, { dueAt })
      : nudgeOf(ASK, { id }, { dueAt, priority: priorityOf(payment) }),
  ];
}

export function voidNudge({ paymentId: id, saleId, dueAt }: Refund): Nudge[] {
  return dueAt ? [nudgeOf(VOID, { id, saleId }, { dueAt })] : [];
}

/** Without an acquirer, payments are off. */
export const hasAcquirer = ({ has }: Settings): boolean => has.acquirer;
