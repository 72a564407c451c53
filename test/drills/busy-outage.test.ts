import { describe, expect } from 'vitest';
import { MINUTE, SECOND } from '../../src/platform/time.ts';
import { test } from '../support/fixtures.ts';
import { openOffice, READINGS } from '../support/office.ts';
import { replay, saoPaulo } from '../support/replay.ts';
import { changedAt, FLOOR, OUTAGE, on18th, PAYMENTS, putOrders } from '../support/september.ts';

/** All 200 recent orders were changed that morning, so no date filter leaves one out. */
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

describe.concurrent('18 September in a busy office', () => {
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
