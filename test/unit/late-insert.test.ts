import { expect, test } from 'vitest';
import { wire } from '../../cli/wiring.ts';
import { afterLateInsert } from '../../src/orders/delivery/outcomes.ts';
import { newOrder } from '../../src/orders/order.ts';

const { settings } = await wire({
  DATABASE_URL: 'postgres://127.0.0.1/none',
  REDIS_URL: 'redis://127.0.0.1',
});
const now = new Date(0);

test.for([
  { that: 'has forgotten it, in a rewind that nobody has noticed yet', requestId: null, cases: [] },
  { that: 'has forgotten it, and is in doubt', requestId: 'earlier', doubtedAt: now, cases: [] },
  { that: 'shows a later one', requestId: 'later', cases: ['order-duplicate'] },
])('a success that comes late, for an order that $that', ({ requestId, doubtedAt, cases }) => {
  const order = { ...newOrder('1', now), state: 'queued', steps: [], incidents: [], doubtedAt };
  order.call.id = requestId;
  const { state, incidents } = afterLateInsert(order, { kind: 'inserted', words: 'HTTP 201' }, 'mine', {
    settings,
    now,
  });
  expect([state, incidents.map(({ kind }) => kind.name)]).toEqual(['delivered', cases]);
});
