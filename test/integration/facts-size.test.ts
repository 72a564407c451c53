import { v7 as timeOrderedId } from 'uuid';
import { expect } from 'vitest';
import { sampleOrder, thin } from '../../sandbox/pied/orders.ts';
import { HOUR, MINUTE, SECOND } from '../../src/platform/time.ts';
import { newCode, test, times, updated } from '../support/fixtures.ts';

test('an order whose 1,500 updates arrive newest first stays small, and has the newest amount', async ({
  start,
}) => {
  const fleet = await start();
  const [code, now] = [newCode(), Date.now()];
  const order = thin(sampleOrder(code, new Date(now - 2 * HOUR)));
  const events = times(1500, (index) => {
    const receivedAt = now - MINUTE + index;
    const lastUpdate = new Date(now - HOUR - index * SECOND);
    return {
      id: timeOrderedId({ msecs: receivedAt }),
      at: new Date(receivedAt),
      body: JSON.stringify(updated({ ...order, lastUpdate, finalValue: 20_000 - index })),
    };
  });
  // Straight into the inbox, since webhooks sent this fast would share their times of receipt.
  await fleet.sql(
    `insert into inbox (id, source, received_at, body)
    select id, 'webhook', at, convert_to(body, 'utf8')
    from json_to_recordset($1) as event (id uuid, at timestamptz, body text)`,
    JSON.stringify(events),
  );
  await fleet.drain();

  const [{ bytes }] = await fleet.sql(
    'select octet_length(facts::text) as bytes from orders where code = $1',
    code,
  );
  expect((await fleet.order(code)).totalCents).toBe(2_000_000);
  expect(bytes).toBeLessThan(20_000);
});
