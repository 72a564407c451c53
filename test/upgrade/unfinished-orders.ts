import { expect } from 'vitest';
import { UNKNOWN_SKU } from '../../sandbox/erp.ts';
import { LOST_ANSWER, LOST_REQUEST, RESET_AFTER } from '../../sandbox/faults.ts';
import { product, selling } from '../../sandbox/pied/orders.ts';
import { PAID } from '../../sandbox/pied/pied.ts';
import { eventually } from '../support/eventually.ts';
import { jobsIn } from './evidence.ts';
import { act, ago, CUSTOMER, deliverOrder, newCode, sendOrder, UNAVAILABLE, UNPAID } from './traffic.ts';

// Has a release leave orders in every state. Each step gives the codes of its orders, by name.
// Work is held where it stands by killing the role that would take it further.

const HOUR = 3_600_000;

export const NEWEST_TOTAL = 11_000;

/** The orders that need nothing more from a worker, and one that the release gives up on. */
export async function settleOrders({ released, erp }) {
  const inserted = await deliverOrder(released, { invoice: { razaoSocial: CUSTOMER } });
  const [captured, byHand, dismissed] = await Promise.all(
    Array.from({ length: 3 }, async () => {
      const code = await sendOrder(released, UNPAID);
      await released.orderReaches(code, 'captured');
      return code;
    }),
  );
  erp.typeIn(byHand);
  await act(released, `/v1/orders/${byHand}/mark-entered`);
  await act(released, `/v1/orders/${dismissed}/dismiss`);
  const rejected = await sendOrder(released, selling(product(UNKNOWN_SKU, 'Fora de linha', 1, 620)));
  await released.orderReaches(rejected, 'rejected');

  // The look before each insert is still answered, and no question after it.
  erp.lookups.always((code) => (erp.entriesOf(code).length > 0 ? UNAVAILABLE : undefined));
  const escalated = await insertWith({ released, erp }, RESET_AFTER);
  await released.orderReaches(escalated, 'escalated');
  return { inserted, captured, byHand, dismissed, rejected, escalated };
}

async function insertWith({ released, erp }, fault) {
  const code = newCode();
  erp.inserts.plan(code, fault);
  await sendOrder(released, {}, code);
  await eventually(() => erp.entriesOf(code).length === 1);
  return code;
}

/** Kills `dispatch` with an insert out, and leaves dispatch on hold. */
export async function interruptDispatch({ released, erp }) {
  const ambiguous = await insertWith({ released, erp }, RESET_AFTER);
  await released.orderReaches(ambiguous, 'ambiguous');
  const sending = await insertWith({ released, erp }, LOST_ANSWER);
  await released.kill('dispatch');
  erp.lookups.always();

  await act(released, '/v1/dispatch/hold');
  const queued = await sendOrder(released);
  // Each update is older than the last and arrives later, so none of them replaces another.
  const manyClaims = newCode();
  for (let age = 0; age < 12; age++) await sendStaleUpdate(released, manyClaims, age);
  return { ambiguous, sending, queued, manyClaims };
}

export const sendStaleUpdate = (side, code, age) =>
  sendOrder(side, { lastUpdate: ago((age + 1) * HOUR), finalValue: NEWEST_TOTAL - age }, code);

/** Kills `pied` between two pages of a poll, and then leaves an order in need of a fetch. */
export async function interruptPoll({ released, pied }) {
  const onSecondPage = newCode();
  pied.put(onSecondPage, { ...PAID, orderCreated: ago(HOUR) });
  for (let count = 0; count < 50; count++) pied.put(newCode());
  pied.pages.plan('2', LOST_REQUEST);
  await act(released, '/v1/poll');
  await eventually(() => pied.calls.some(({ page }) => page === 2));
  await released.kill('pied');

  // Changed too long ago for a poll to list it, so that only its fetch can complete it.
  const awaitingFetch = newCode();
  await pied.save(awaitingFetch, { lastUpdate: ago(120 * HOUR) });
  await pied.pay(awaitingFetch, { lastUpdate: ago(119 * HOUR) });
  await released.orderReaches(awaitingFetch, 'queued');
  return { onSecondPage, awaitingFetch };
}

/** Kills the remaining workers, with a webhook left at each stop on the way to its order. */
export async function interruptIntake({ released, postgres, redis, count }) {
  await released.webhook('{"event": "order.upda');
  await eventually(async () =>
    expect((await released.get('/v1/status')).inbox).toMatchObject({ pending: 0, unreadable: 1 }),
  );
  await released.kill('upsert');
  const inUpsertJob = await sendOrder(released);
  await eventually(async () => (await jobsIn(redis, 'upsert', 'waiting')).includes(inUpsertJob));
  await released.kill('normalize', 'scheduler');
  const inInbox = await sendOrder(released);
  await eventually(async () => (await count("inbox where state = 'pending'")) === 2);

  await postgres.stop();
  const inSpool = await sendOrder(released);
  await postgres.start();
  await eventually(async () => (await released.get('/readyz')).postgres);
  return { inUpsertJob, inInbox, inSpool };
}
