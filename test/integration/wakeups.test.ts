import { expect } from 'vitest';
import { readUntil } from '../../src/platform/http/prefer.ts';
import { paymentBody } from '../support/client.ts';
import { eventually, latch } from '../support/eventually.ts';
import { newCode, test } from '../support/fixtures.ts';

test('a wakeup that comes during a reading has the record read again', async ({ start }) => {
  const { wakeups, stopping } = (await start()).ctx;
  const heard = [];
  wakeups.watch('a', () => heard.push(true));
  await eventually(wakeups.areHeard);
  async function sendOne() {
    const before = heard.length;
    wakeups.send(['b', 'a']);
    await eventually(() => heard.length > before);
  }

  let readings = 0;
  const last = readUntil(0, {
    read: () => sendOne().then(() => ++readings),
    isDone: (count) => count === 20,
    withinMs: 25_000,
    signal: stopping.signal,
    wokenBy: { wakeups, key: 'a' },
  });
  await sendOne();
  expect(await last).toBe(20);
});

test('a checkout gets its outcome from a Redis that allows no channel', async ({ start }) => {
  const fleet = await start({ env: { CIELO_TIMEOUT: '20s' } });
  await fleet.ctx.redis.acl('SETUSER', 'default', 'resetchannels');
  const answer = latch();
  fleet.cielo.saleFaults.always({ after: answer.opened });
  const headers = { 'idempotency-key': newCode(), prefer: 'wait=25' };
  const asked = fleet.asShop('POST', '/v1/payments', paymentBody('approved'), headers);
  await eventually(() => fleet.cielo.calls.length > 0);
  answer.open();
  expect([(await asked).json.state, fleet.ctx.wakeups.areHeard()]).toEqual(['confirmed', false]);
});
