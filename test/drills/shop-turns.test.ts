import pg from 'pg';
import { expect, onTestFinished } from 'vitest';
import { eventually, latch } from '../support/eventually.ts';
import { test, times } from '../support/fixtures.ts';
import { countBy } from '../support/load.ts';

// Three turns for each connection, and a line of 1,000.
const env = { DATABASE_POOL_SIZE: '2', CIELO_TIMEOUT: '30s', PAYMENT_DEADLINE: '5m' };
const [TURNS, LINE] = [6, 1000];

/** Keeps every turn taken and the line full, until the function that it gives is called. That gives the answers. */
async function fillLine(fleet) {
  const answers = [];
  const holder = new pg.Client(fleet.ctx.settings.database.url);
  await holder.connect();
  onTestFinished(() => holder.end());
  await holder.query('begin; lock table stock');
  const asked = times(TURNS + LINE + 1, async () => answers.push(await fleet.asShop('GET', '/v1/stock/KIT')));
  await eventually(() => answers.length > 0);
  return async () => {
    await holder.end();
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
    (served) => served > TURNS && served <= TURNS + LINE,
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
