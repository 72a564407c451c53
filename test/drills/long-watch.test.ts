import { describe, expect } from 'vitest';
import { MINUTE } from '../../src/platform/time.ts';
import { saoPaulo } from '../support/clock.ts';
import { test, times } from '../support/fixtures.ts';
import { openOffice } from '../support/office.ts';
import { replay } from '../support/replay.ts';

describe('the watchdog', () => {
  test('raises nothing for a 37-minute lunch, a night, a weekend or a holiday; silence from Friday 18:01 alerts on Monday at 08:45', async ({
    start,
  }) => {
    const week = await replay(start, '2026-09-03T11:58:00', { env: { BUSINESS_HOLIDAYS: 'BR' } });
    // Webhooks keep coming through the hours that the test skips.
    async function skipTo(time) {
      await week.skipTo(time);
      await week.signOfLife();
    }
    async function quietUntil(time) {
      await week.advanceTo(time);
      await week.signOfLife();
    }

    await skipTo('2026-09-03T12:03:00');
    await quietUntil('2026-09-03T12:40:00');
    await skipTo('2026-09-03T17:59:00');
    await quietUntil('2026-09-04T08:30:00');
    // Monday the 7th is Independence Day.
    await skipTo('2026-09-04T17:59:00');
    await week.skipTo('2026-09-07T07:00:00');
    await quietUntil('2026-09-08T08:30:00');
    await skipTo('2026-09-11T18:01:00');
    await week.skipTo('2026-09-13T22:00:00');
    await week.advanceTo('2026-09-14T08:44:00');
    const alerts = () => week.told().filter(({ kind }) => kind !== 'digest');
    expect(alerts()).toEqual([]);

    await week.advanceTo('2026-09-14T09:30:00');
    expect(alerts()).toMatchObject([{ kind: 'webhook-silence', at: expect.any(Date) }]);
    expect(Math.floor((alerts()[0].at - saoPaulo('2026-09-14T08:45')) / MINUTE)).toBe(0);
  });

  test('tells when only the webhooks about orders stop, delivers their orders, and waits for one of them to end it', async ({
    start,
  }) => {
    const at = (time) => `2026-09-16T${time}`;
    const day = await replay(start, at('07:55'), { env: { PIED_GATE_PRIMEIRA_CAPTURA_DESDE: '2026-09-01' } });
    const office = openOffice(day, { outages: [{ from: at('09:00'), to: at('10:30'), onlyOrders: true }] });
    for (const minute of times(120, (index) => index))
      day.at(saoPaulo(at('08:30')).getTime() + minute * MINUTE, day.signOfLife);
    await office.work('2026-09-16', { until: '10:00' });
    const [opened, ...others] = day.told();
    expect([opened.text, others]).toEqual([
      expect.stringMatching(/Other webhooks still come.*order\.updated/s),
      [],
    ]);

    expect((await day.request('GET', '/console')).text).toContain('Webhooks about orders have stopped.');

    await day.advanceTo(at('10:31'));
    await day.pied.save('1');
    await day.advanceTo(at('10:40'));
    expect(day.told()[1]).toMatchObject({ kind: 'webhook-silence', status: 'closed' });
    const { outages, ...rest } = office.report();
    expect(rest).toMatchObject({ notOnceInErp: 0, otherAlerts: [] });
    expect(outages[0].paid).toBeGreaterThan(0);
    expect(outages[0].toAlert).toBeLessThanOrEqual(10 * MINUTE);
  });
});
