import { expect, test } from 'vitest';
import { wire } from '../../cli/wiring.ts';
import { afterLateInsert } from '../../src/orders/delivery/outcomes.ts';
import { newOrder } from '../../src/orders/order.ts';

const { settings } = await wire({
  DATABASE_URL: 'postgres://127.0.0.1/none',
  REDIS_URL: 'redis://127.0.0.1',
});
const now = new Date(0);
const gap = { noticedAt: now, polledAt: null, isCovered: false };

test.for([
  { that: 'has forgotten it, in a rewind that nobody has noticed yet', requestId: null, cases: [] },
  { that: 'has forgotten it, and is in doubt', requestId: 'earlier', isUnrecorded: true, cases: [] },
  { that: 'has forgotten it, and has yet to be asked about', requestId: 'earlier', gaps: [gap], cases: [] },
  { that: 'shows a later one', requestId: 'later', cases: ['order-duplicate'] },
])(
  'a success that comes late, for an order that $that',
  ({ requestId, isUnrecorded = false, gaps = [], cases }) => {
    const order = { ...newOrder('1', now), state: 'queued', steps: [], incidents: [], gaps };
    Object.assign(order.call, { id: requestId, isUnrecorded });
    const { state, incidents } = afterLateInsert(order, { kind: 'inserted', words: 'HTTP 201' }, 'mine', {
      settings,
      now,
    });
    expect([state, incidents.map(({ kind }) => kind.name)]).toEqual(['delivered', cases]);
  },
);
