import fc from 'fast-check';
import { expect } from 'vitest';
import { LOST_ANSWER } from '../../sandbox/faults.ts';
import { runMonitors } from '../../src/cases/reconcile.ts';
import { MINUTE, SECOND } from '../../src/platform/time.ts';
import { newCode, test, times } from '../support/fixtures.ts';
import { replay } from '../support/replay.ts';

const TIMINGS = {
  production: { INQUIRY_GRACE: '', SWEEP_INTERVAL: '', PAYMENT_DEADLINE: '', CIELO_TIMEOUT: '20s' },
  short: { INQUIRY_GRACE: '2s', SWEEP_INTERVAL: '1s', PAYMENT_DEADLINE: '15s', CIELO_TIMEOUT: '1s' },
};

const statusesOf = (fleet, kind) => fleet.alertsOf(kind).map(({ status }) => status);
const casesOf = async (fleet, kind) => (await fleet.get(`/v1/cases?kind=${kind}`)).items;
const troublesOf = async (fleet) => (await fleet.get('/v1/status')).troubles;

test.for(Object.keys(TIMINGS))(
  "with %s timings, half of Cielo's sales timing out for 150 s are one case, one alert and one closing",
  async (timings, { start }) => {
    const fleet = await start({ env: TIMINGS[timings] });
    const isLost = fc.sample(fc.noBias(fc.boolean()), { seed: 1, numRuns: 150 });
    fleet.cielo.saleFaults.always(() => (isLost.pop() ? LOST_ANSWER : undefined));
    let breakerSigns = '';
    for (let second = 0; second < 175; second++) {
      await fleet.pay('approved');
      await fleet.advance(SECOND);
      breakerSigns += (await fleet.sql('select from breakers where trouble is not null')).length;
    }
    expect(breakerSigns.match(/10/g).length).toBeGreaterThan(2);

    const isOver = async () => (await fleet.openCases('cielo')).length === 0;
    await fleet.until(isOver, 20 * MINUTE);
    await fleet.advance(MINUTE);
    const kind = 'acquirer-unreachable';
    expect([(await casesOf(fleet, kind)).length, statusesOf(fleet, kind)]).toEqual([1, ['open', 'closed']]);
  },
);

test('a lost answer now and then does not keep the case of an outage open for good', async ({ start }) => {
  const fleet = await start({ env: TIMINGS.short });
  fleet.cielo.saleFaults.plan(null, ...times(3, () => LOST_ANSWER));
  await Promise.all(times(3, () => fleet.pay('approved')));
  await fleet.caseOpens('acquirer-unreachable');
  const statuses = [];
  for (let second = 1; second <= 75; second++) {
    if (second % 5 === 0) fleet.cielo.saleFaults.plan(null, LOST_ANSWER);
    if (second % 5 < 2) await fleet.pay('approved');
    await fleet.advance(SECOND);
    statuses.push(statusesOf(fleet, 'acquirer-unreachable').at(-1));
  }
  expect([statuses[45], statuses.at(-1)]).toEqual(['open', 'closed']);
});

test('in the calm spell every reader says that the trouble has gone, and that it is back if it returns', async ({
  start,
}) => {
  // With no token, no poll adds an event that would bring the trouble back.
  const fleet = await start({
    env: { ...TIMINGS.production, ORDER_STUCK_AFTER: '1s', PIED_API_TOKEN: '' },
    without: ['upsert'],
  });
  const read = async () => ({
    troubles: (await troublesOf(fleet)).length,
    metrics: (await fleet.request('GET', '/metrics')).text.match(
      /(?<=(troubles|open)\{kind="inbox-stuck"\} )\d/g,
    ),
    isCalmAtHome: />has stopped<.*This has not been seen since.*If it comes back:/.test(
      (await fleet.request('GET', '/console')).text,
    ),
  });
  async function inboxTurns(state, ms) {
    await fleet.sql('update inbox set state = $1', state);
    await runMonitors(fleet.ctx);
    await fleet.advance(ms);
  }
  await fleet.pied.save(newCode());
  await fleet.caseOpens('inbox-stuck');

  await inboxTurns('done', 4 * MINUTE);
  expect(await read()).toEqual({ troubles: 0, metrics: ['1', '0'], isCalmAtHome: true });
  await inboxTurns('pending', 4 * MINUTE);
  expect(await read()).toEqual({ troubles: 1, metrics: ['1', '1'], isCalmAtHome: false });
  await inboxTurns('done', 4 * MINUTE);
  expect(statusesOf(fleet, 'inbox-stuck')).toEqual(['open']);

  await fleet.until(() => expect(statusesOf(fleet, 'inbox-stuck')).toEqual(['open', 'closed']), 5 * MINUTE);
  expect(await read()).toEqual({ troubles: 0, metrics: ['0', '0'], isCalmAtHome: false });
});

test('a filter that PIED ignores now and then is one case', async ({ start }) => {
  const fleet = await start();
  const { pied } = fleet;
  for (const other of times(50, newCode)) pied.put(other);
  for (const _ of times(2, String)) {
    const code = newCode();
    Object.assign(pied.readings, { honoursCodeFilter: false, sort: 'oldest-first' });
    await pied.pay(code);
    await fleet.until(async () =>
      expect(await troublesOf(fleet)).toMatchObject([{ kind: 'filter-ignored' }]),
    );
    pied.readings.honoursCodeFilter = true;
    await fleet.orderReaches(code, 'delivered');
    expect(await troublesOf(fleet)).toEqual([]);
  }
  await fleet.until(() => expect(statusesOf(fleet, 'filter-ignored')).toEqual(['open', 'closed']));
});

test('a webhook that comes back and stops again is one case, whose notice lists all that was recovered', async ({
  start,
}) => {
  const env = { PIED_GATE_PRIMEIRA_CAPTURA_DESDE: '2026-09-18', PIED_WATCHDOG_LIMITE_MIN_COMERCIAL: '2' };
  const day = await replay(start, '2026-09-18T09:00:00', { env, callMs: 0 });
  const codes = times(2, newCode);
  day.pied.webhook.url = undefined;
  await day.signOfLife();
  for (const code of codes) {
    await day.pied.pay(code);
    await day.advance(11 * MINUTE);
    await day.signOfLife();
  }
  for (const _ of times(25, String)) {
    await day.advance(MINUTE);
    await day.signOfLife();
  }
  expect([(await day.sql('select from silences')).length, statusesOf(day, 'webhook-silence')]).toEqual([
    2,
    ['open', 'closed'],
  ]);
  expect(day.alertsOf('webhook-silence')[1].text).toContain(`recovered by poll: ${codes.join(', ')}.`);
});
