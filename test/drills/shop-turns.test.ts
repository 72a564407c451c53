import { once } from 'node:events';
import { connect } from 'node:net';
import { expect, onTestFinished } from 'vitest';
import { SHOP_TOKEN } from '../../sandbox/world.ts';
import { eventually, latch } from '../support/eventually.ts';
import { test, times } from '../support/fixtures.ts';
import { countBy } from '../support/load.ts';
import { holdLocks } from '../support/locks.ts';

const env = { DATABASE_POOL_SIZE: '2', CIELO_TIMEOUT: '30s', PAYMENT_DEADLINE: '5m' };
// Three turns for each connection.
const [TURNS, IN_HAND] = [6, 500];

/** Keeps every turn taken and the line full, until the function that it gives is called. That gives the answers. */
async function fillLine(fleet) {
  const answers = [];
  const free = await holdLocks({ onTestFinished }, fleet, 'lock table stock');
  const asked = times(IN_HAND + 1, async () => answers.push(await fleet.asShop('GET', '/v1/stock/KIT')));
  await eventually(() => answers.length > 0);
  return async () => {
    await free();
    await Promise.all(asked);
    return answers;
  };
}

test('past the line, a request of the shop is refused at once and a case says so, and those in it are served', async ({
  startLive,
}) => {
  const fleet = await startLive({ env });
  await fleet.stock('KIT', 1);
  const drain = await fillLine(fleet);
  const answers = await drain();

  expect(countBy(answers, ({ status }) => status).get(200)).toSatisfy(
    (served) => served > TURNS && served <= IN_HAND,
  );
  expect(answers[0].json.detail).toContain('Too many requests are waiting');
  expect(answers[0].headers.get('retry-after')).toBe('10');
  expect((await fleet.caseOpens('shop-turned-away')).happened).toContain('503');
});

test('a request that waits for an outcome keeps no other from its turn', async ({ startLive }) => {
  const fleet = await startLive({ env });
  const answer = latch();
  fleet.cielo.saleFaults.plan('slow', { after: answer.opened });
  const { id } = await fleet.pay('slow');
  const waits = times(3 * TURNS, () =>
    fleet.asShop('GET', `/v1/payments/${id}`, undefined, { prefer: 'wait=25' }),
  );

  await fleet.paymentReaches({ id }, 'authorizing');
  expect(await fleet.stock('KIT', 1)).toMatchObject({ onHand: 1 });
  answer.open();
  expect((await Promise.all(waits)).map(({ json }) => json.state)).toEqual(waits.map(() => 'confirmed'));
});

test('requests that wait for an outcome count toward the limit, until they have it', async ({
  startLive,
}) => {
  const fleet = await startLive({ env });
  const answer = latch();
  fleet.cielo.saleFaults.plan('slow', { after: answer.opened });
  const { id } = await fleet.pay('slow');
  const read = () => fleet.asShop('GET', `/v1/payments/${id}`, undefined, { prefer: 'wait=25' });
  const waits = times(IN_HAND + 1, read);
  expect((await Promise.race(waits)).status).toBe(503);
  expect((await fleet.request('GET', '/v1/payments')).status).toBe(200);

  answer.open();
  expect(countBy(await Promise.all(waits), ({ json }) => json.state).get('confirmed')).toBe(IN_HAND);
  expect((await read()).status).toBe(200);
});

test('requests that were sent ahead on a connection free their places when it breaks', async ({
  startLive,
}) => {
  const fleet = await startLive({ env });
  const answer = latch();
  onTestFinished(answer.open);
  fleet.cielo.saleFaults.plan('slow', { after: answer.opened });
  const { id } = await fleet.pay('slow');
  const head = `GET /v1/payments/${id} HTTP/1.1\r\nHost: shop\r\nAuthorization: Bearer ${SHOP_TOKEN}\r\n`;
  const read = async () => (await fleet.asShop('GET', `/v1/payments/${id}`)).status;
  const socket = connect(Number(new URL(fleet.url).port), '127.0.0.1');
  await once(socket, 'connect');
  socket.write(`${head}Prefer: wait=25\r\n\r\n`.repeat(IN_HAND + 1));
  await fleet.caseOpens('shop-turned-away');
  socket.destroy();

  await eventually(async () => (await read()) === 200);
  expect(new Set(await Promise.all(times(TURNS, read)))).toEqual(new Set([200]));
});
