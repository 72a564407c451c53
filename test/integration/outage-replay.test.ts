import { expect } from 'vitest';
import { PAID } from '../../sandbox/pied/pied.ts';
import { beginBackfill } from '../../src/orders/intake/poll-store.ts';
import { transact } from '../../src/platform/db/transaction.ts';
import { HOUR, MINUTE } from '../../src/platform/time.ts';
import { test, times } from '../support/fixtures.ts';
import { replay, saoPaulo } from '../support/replay.ts';

const PAYMENTS = {
  260082900: '09:12:00',
  260083184: '09:45:01',
  260083199: '10:21:30',
  260083202: '10:37:00',
};
const LEGACY = ['260081247', '260081395', '260081535', '260082852'];
const on18th = (time) => `2026-09-18T${time}`;
const createdAt = (time) => ({
  ...PAID,
  orderCreated: saoPaulo(time).toISOString(),
  lastUpdate: saoPaulo(time).toISOString(),
});

/** 18 September 2026. `inSilence` runs at 08:05, after the webhook has been switched off. */
async function replayTheDay(start, { floor = '2026-09-18', backlog = 0, inSilence = () => {} }) {
  const day = await replay(
    start,
    on18th('07:50:00'),
    { PIED_GATE_PRIMEIRA_CAPTURA_DESDE: floor },
    ({ pied }) => {
      for (const code of LEGACY) pied.put(code, createdAt('2026-09-17T15:00'));
      for (const code of times(backlog, (index) => String(250_000_000 + index)))
        pied.put(code, createdAt('2025-06-02T10:00'));
    },
  );
  if (backlog > 0) {
    await transact(day.ctx, (tx) => beginBackfill(tx, new Date('2025-01-01')));
    await day.settle();
  }

  await day.advanceTo(on18th('07:59:26'));
  await day.signOfLife();
  day.pied.webhook.url = undefined;
  await day.advanceTo(on18th('08:05:00'));
  inSilence(day);
  for (const [code, time] of Object.entries(PAYMENTS)) {
    await day.advanceTo(on18th(time));
    await day.pied.pay(code);
  }
  await day.advanceTo(on18th('10:43:44'));
  await day.signOfLife();
  await day.advanceTo(on18th('10:55:00'));
  return day;
}

const alertsOf = ({ alerts }) => alerts.received.map(({ json, at }) => ({ ...json, at }));

test('the outage raises one alert at 08:45, each order arrives once within 11 minutes, and 21,000 old ones stay quiet', {
  timeout: 180_000,
}, async ({ start }) => {
  const day = await replayTheDay(start, { backlog: 21_000 });

  const [opened, closed, ...others] = alertsOf(day);
  expect([opened, closed, others]).toMatchObject([
    { kind: 'webhook-silence', status: 'open', at: saoPaulo(on18th('08:45')) },
    { kind: 'webhook-silence', status: 'closed', at: saoPaulo(on18th('10:44')) },
    [],
  ]);
  for (const words of ['07:59:26', 'timeout', '404', 'same URL', 'will not resend', 'by poll', 'as entered'])
    expect(opened.text).toContain(words);
  expect(closed.text).toContain(Object.keys(PAYMENTS).join(', '));

  expect(day.erp.ledger.map(({ code }) => code)).toEqual(Object.keys(PAYMENTS));
  for (const { code, at } of day.erp.ledger)
    expect(at - saoPaulo(on18th(PAYMENTS[code]))).toBeLessThanOrEqual(11 * MINUTE);
  expect((await day.get('/v1/status')).orders.captured).toBe(21_004);
  expect((await day.get('/v1/cases')).total).toBe(1);
});

test('with other orders changing the alert comes by 08:20, and with no floor the four raise cases and nothing is sent', async ({
  start,
}) => {
  const day = await replayTheDay(start, { floor: '', inSilence: ({ pied }) => pied.put('260082899') });

  const [opened, ...others] = alertsOf(day).filter(
    ({ kind, status }) => kind === 'webhook-silence' && status === 'open',
  );
  expect([opened.at <= saoPaulo(on18th('08:20')), others]).toEqual([true, []]);
  expect(opened.text).toContain('order 260082899 changed at 2026-09-18 08:05:00');
  expect(day.erp.calls).toEqual([]);
  expect((await day.openCases()).map(({ kind, subject }) => [kind, subject]).toReversed()).toEqual(
    Object.keys(PAYMENTS).map((code) => ['order-stranded', code]),
  );
});

test('a 37-minute lunch, a night, a weekend and a holiday raise no alert; silence from Friday 18:01 alerts on Monday at 08:45', async ({
  start,
}) => {
  const week = await replay(start, '2026-09-03T11:58:00', { BUSINESS_HOLIDAYS: 'BR' });
  // Webhooks keep coming through the hours that the test skips.
  async function skipTo(time) {
    await week.advanceTo(time, 1e13);
    await week.signOfLife();
  }
  async function quietUntil(time, step) {
    await week.advanceTo(time, step);
    await week.signOfLife();
  }

  await skipTo('2026-09-03T12:03:00');
  await quietUntil('2026-09-03T12:40:00', MINUTE);
  await skipTo('2026-09-03T17:50:00');
  await quietUntil('2026-09-04T08:30:00', HOUR / 2);
  // Monday the 7th is Independence Day.
  await skipTo('2026-09-04T17:50:00');
  await quietUntil('2026-09-08T08:30:00', HOUR / 2);
  await skipTo('2026-09-11T18:01:00');
  await week.advanceTo('2026-09-14T08:00:00', HOUR);
  await week.advanceTo('2026-09-14T08:44:00');
  expect(alertsOf(week)).toEqual([]);

  await week.advanceTo('2026-09-14T09:30:00');
  expect(alertsOf(week)).toMatchObject([{ kind: 'webhook-silence', at: saoPaulo('2026-09-14T08:45') }]);
});
