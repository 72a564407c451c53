import { isDeepStrictEqual as same } from 'node:util';
import { z } from 'zod';
import type { Nudge } from '../../queues/producer.ts';
import { isReplanned } from '../calls/store.ts';
import type { Moment } from '../platform/db/transaction.ts';
import { identifier } from '../platform/http/route.ts';
import type { Change } from '../platform/rows/writer.ts';
import { isDue } from '../platform/time.ts';
import { jobKind, nudgeOf } from '../work/work.ts';
import type { Order } from './order.ts';

// The jobs that a change of an order adds. Each is declared in full beside its handler, which changes orders itself.

const byCode = {
  job: z.object({ code: identifier(500) }),
  name: ({ code }: { code: string }) => `order ${code}`,
};

export const SEND = jobKind({ kind: 'send-order', queue: 'dispatch', ...byCode });
export const ASK = jobKind({ kind: 'ask-about-order', queue: 'erp-inquire', ...byCode });
export const FETCH = jobKind({ kind: 'fetch-order', queue: 'pied', ...byCode });

// The sweep adds the rest: the job for a call whose worker died, and for a fetch that is planned for later.
export function nudgesOf({ before, after }: Change<Order>, { settings, now }: Moment): Nudge[] {
  const { code, call, fetchAt } = after;
  // A delivered order goes after those that are not.
  const nudge = (kind: typeof SEND, dueAt: Date | null): Nudge[] =>
    dueAt ? [nudgeOf(kind, { code }, { dueAt, priority: Number(after.state === 'delivered') })] : [];
  const isCallNews = settings.has.erp && isReplanned([before.call, call]);
  return [
    ...(isCallNews ? nudge(call.state === 'due' ? SEND : ASK, call.dueAt) : []),
    ...(isDue(fetchAt, now) && !same(fetchAt, before.fetchAt) ? nudge(FETCH, fetchAt) : []),
  ];
}
