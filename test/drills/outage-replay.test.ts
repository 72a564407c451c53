import { describe, expect } from 'vitest';
import { PAID } from '../../sandbox/pied/pied.ts';
import { beginBackfill } from '../../src/orders/intake/poll-store.ts';
import { transact } from '../../src/platform/db/transaction.ts';
import { MINUTE, SECOND } from '../../src/platform/time.ts';
import { saoPaulo } from '../support/clock.ts';
import { test, times } from '../support/fixtures.ts';
import { openOffice, READINGS } from '../support/office.ts';
import { replay } from '../support/replay.ts';

const PAYMENTS = {
  260082900: '09:12:00',
  260083184: '09:45:01',
  260083199: '10:21:30',
  260083202: '10:37:00',
};
const LEGACY = ['260081247', '260081395', '260081535', '260082852'];
const on18th = (time) => `2026-09-18T${time}`;
const OUTAGE = { from: on18th('07:59:26'), to: on18th('10:43:44') };
const FLOOR = { PIED_GATE_PRIMEIRA_CAPTURA_DESDE: '2026-09-18' };

const changedAt = (time) => ({
  orderCreated: saoPaulo(time).toISOString(),
  lastUpdate: saoPaulo(time).toISOString(),
});

function putOrders(pied, count, first, fields) {
  for (const code of times(count, (index) => String(first + index))) pied.put(code, fields);
}

const minuteOf = ({ at }) => new Date(at - (at % MINUTE));

/** 18 September 2026 until 08:05, when the webhook has just gone off. */
async function replayTheMorning(start, { env, backlog = 0 }) {
  const day = await replay(start, on18th('07:50:00'), {
    env,
    callMs: 0,
    before({ pied }) {
      for (const code of LEGACY) pied.put(code, { ...PAID, ...changedAt('2026-09-17T15:00') });
      putOrders(pied, backlog, 250_000_000, { ...PAID, ...changedAt('2025-06-02T10:00') });
    },
  });
  if (backlog > 0) await transact(day.ctx, (tx) => beginBackfill(tx, new Date('2025-01-01')));

  await day.advanceTo(OUTAGE.from);
  await day.signOfLife();
  day.pied.webhook.url = undefined;
  await day.advanceTo(on18th('08:05:00'));
  return day;
}

/** The whole day, with nothing changing but its four orders. */
async function replayTheDay(start, { inSilence = () => {}, ...options }) {
  const day = await replayTheMorning(start, options);
  inSilence(day);
  for (const [code, time] of Object.entries(PAYMENTS)) {
    await day.advanceTo(on18th(time));
    await day.pied.pay(code);
  }
  await day.advanceTo(OUTAGE.to);
  await day.signOfLife();
  await day.advanceTo(on18th('10:55:00'));
  return day;
}

/** The same day in a busy office. All 200 recent orders were changed that morning, so no date filter leaves one out. */
async function replayABusyDay(start, { old = 0, ...options }) {
  const day = await replay(start, on18th('07:50:00'), {
    ...options,
    env: { ...FLOOR, ...options.env },
    before({ pied }) {
      putOrders(pied, old, 250_000_000, changedAt('2025-06-02T10:00'));
      putOrders(pied, 200, 260_080_000, changedAt(on18th('07:00')));
      Object.assign(pied.meter, options.meter);
    },
  });
  const office = openOffice(day, { outages: [OUTAGE] });
  day.at(saoPaulo(OUTAGE.from).getTime(), day.signOfLife);
  for (const [code, time] of Object.entries({ 260080000: '08:00:01', ...PAYMENTS }))
    day.at(saoPaulo(on18th(time)).getTime(), () => office.pay(code));
  await office.work('2026-09-18', { until: '11:00', createsOrders: false });
  return { day, office };
}

describe('18 September', () => {
  test('raises one alert at 08:45, each order arrives once within four minutes, and 21,000 old ones stay quiet', async ({
    start,
  }) => {
    const day = await replayTheDay(start, { env: FLOOR, backlog: 21_000 });

    const [opened, closed, ...others] = day.told();
    expect([opened, closed, others]).toMatchObject([
      { kind: 'webhook-silence', status: 'open', at: saoPaulo(on18th('08:45')) },
      // The silence ends at 10:44, and this is the first sweep after its calm spell.
      { kind: 'webhook-silence', status: 'closed', at: saoPaulo(on18th('10:50')) },
      [],
    ]);
    for (const words of [
      '07:59:26',
      'timeout',
      '404',
      'same URL',
      'will not resend',
      'by poll',
      'as entered',
    ])
      expect(opened.text).toContain(words);
    expect(closed.text).toContain(Object.keys(PAYMENTS).join(', '));

    expect(day.erp.ledger.map(({ code }) => code)).toEqual(Object.keys(PAYMENTS));
    for (const { code, at } of day.erp.ledger)
      expect(at - saoPaulo(on18th(PAYMENTS[code]))).toBeLessThanOrEqual(4 * MINUTE);
    expect((await day.get('/v1/status')).orders.captured).toBe(21_004);
    expect((await day.get('/v1/cases')).total).toBe(1);
  });

  test('alerts two minutes after another order changes, and with no floor the four raise cases and nothing is sent', async ({
    start,
  }) => {
    const day = await replayTheDay(start, {
      env: { PIED_GATE_PRIMEIRA_CAPTURA_DESDE: '' },
      inSilence: ({ pied }) => pied.put('260082899'),
    });

    const opened = day.told().filter(({ kind, status }) => kind === 'webhook-silence' && status === 'open');
    expect(opened.map(minuteOf)).toEqual([saoPaulo(on18th('08:07'))]);
    expect(opened[0].text).toContain('order 260082899 changed at 2026-09-18 08:05:00');
    expect(day.erp.calls).toEqual([]);
    expect((await day.openCases()).map(({ kind, subject }) => [kind, subject]).toReversed()).toEqual(
      Object.keys(PAYMENTS).map((code) => ['order-stranded', code]),
    );
  });

  test('keeps to the pace that the settings give', async ({ start }) => {
    const env = { ...FLOOR, PIED_WATCHDOG_PROBE_AFTER: '15m', PIED_POLL_INTERVAL_SILENT: '10m' };
    const day = await replayTheMorning(start, { env });
    await day.advanceTo(on18th('08:30:00'));
    const polls = await day.sql('select started_at as at from polls order by id limit 4');
    // No webhook about an order has come since 07:50, and none at all since 07:59:26.
    expect(polls.map(minuteOf)).toEqual(['07:50', '08:05', '08:14', '08:24'].map(on18th).map(saoPaulo));
  });

  test.for(READINGS)(
    'alerts within ten minutes and delivers within four, where PIED is $sort, $dateFilter and $times',
    async (readings, { start }) => {
      const { day, office } = await replayABusyDay(start, { readings });
      const { outages, longestFetch, busiestHour, ...rest } = office.report();
      expect(rest).toMatchObject({ notOnceInErp: 0, otherAlerts: [], refusals: 0 });
      expect(outages[0].alerts).toBe(1);
      expect(outages[0].toAlert).toBeLessThanOrEqual(10 * MINUTE);
      expect(outages[0].toErp).toBeLessThanOrEqual(4 * MINUTE);
      expect(longestFetch).toBeLessThan(SECOND);
      expect(busiestHour).toBeLessThanOrEqual(30 * SECOND);

      // Some fifty polls listed 200 orders each, and only those that had changed were stored again.
      const [{ count }] = await day.sql("select count(*) from inbox where source = 'poll'");
      expect(Number(count)).toBeLessThan(200);
    },
  );

  test.for([
    ['takes 1.5 s a page', { callMs: 1500 }, []],
    ['ignores the date filter', { readings: { dateFilter: 'ignored' }, old: 1500 }, ['filter-ignored']],
  ])('slows down and stays inside the budget where PIED %s', async ([, options, otherAlerts], { start }) => {
    const { day, office } = await replayABusyDay(start, options);
    await day.advanceTo(on18th('12:00'));
    const report = office.report();
    expect(report).toMatchObject({ notOnceInErp: 0, refusals: 0, outages: [{ alerts: 1 }] });
    expect(report.otherAlerts.filter((kind) => kind !== 'webhook-silence')).toEqual(otherAlerts);
    expect(report.busiestHour).toBeLessThanOrEqual(30 * SECOND);
  });
});

test.for(READINGS)(
  'at night, an order paid just after a look is delivered and alerts within ten minutes, where PIED is $sort, $dateFilter and $times',
  async (readings, { start }) => {
    const night = await replay(start, on18th('21:00:00'), {
      env: FLOOR,
      readings,
      before: ({ pied }) => putOrders(pied, 200, 260_080_000, changedAt(on18th('15:00'))),
    });
    await night.signOfLife();
    await night.advanceTo(on18th('21:12:00'));
    const calls = night.pied.calls.length;
    while (night.pied.calls.length === calls) await night.advanceTo(night.now().getTime() + SECOND);
    await night.advanceTo(night.now().getTime() + 3 * SECOND);

    const paidAt = night.now().getTime();
    night.pied.put('260080000', PAID);
    await night.advanceTo(paidAt + 10 * MINUTE);
    expect(night.erp.ledger).toMatchObject([{ code: '260080000' }]);
    expect(night.told()).toMatchObject([{ kind: 'webhook-silence', status: 'open' }]);
  },
);
